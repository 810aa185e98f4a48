# The system's Python may have NumPy where the first on the path does not.
python = find_program('python3')
system_python = find_program('/usr/bin/python3', required: false)
if system_python.found() and run_command(python, '-c', 'import numpy', check: false).returncode() != 0
  python = system_python
endif

foreach backend, arguments : backends
  foreach module : backend == 'cpu' ? ['macros', 'arrays'] : ['arrays']
    test(
      'python_' + module,
      python,
      args: [files('runner.py'), backend, ramjet, 'test_' + module],
      suite: backend,
      timeout: 300,
      kwargs: arguments,
    )
  endforeach
endforeach
