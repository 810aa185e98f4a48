# Tests that need the CUDA Toolkit's headers and runtime.
cuda_headers = declare_dependency(compile_args: ['-isystem', toolkit / 'include'])
c_compiler = meson.get_compiler('c')
cudart = c_compiler.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'], required: false)

test(
  'declarations',
  find_program('declarations.py'),
  args: [toolkit / 'include', c_compiler.cmd_array()[-1]],
  suite: 'cpu',
  timeout: 120,
)

runtime_sources = [
  files('test_runtime.c'),
  custom_target(
    input: 'kernels.cu',
    output: 'kernels.o',
    command: [nvcc, '-arch=sm_75', '-Xcompiler=-fPIC', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  ),
]
runtime_dependencies = [cuda_headers, cudart, c_compiler.find_library('stdc++'), c_compiler.find_library('rt')]
