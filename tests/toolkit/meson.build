# Tests that need the CUDA Toolkit's headers and runtime.
cuda_headers = declare_dependency(compile_args: ['-isystem', toolkit / 'include'])

test(
  'declarations',
  find_program('declarations.py'),
  args: [toolkit / 'include', c_compiler.cmd_array()[-1]],
  suite: 'cpu',
  timeout: 120,
)
