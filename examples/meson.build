libm = meson.get_compiler('c').find_library('m', required: false)
examples = {}
foreach name : [
  'word_count',
  'drop_in_qsort',
  'fused_iterators',
  'group_by',
  'sparse_matrix',
  'monte_carlo',
  'l1_ball',
  'first_set_bit',
  'scan_table',
  'sort_with_gaps',
  'sort_segments',
  'breadth_first_search',
  'sample_tokens',
]
  examples += {name: executable(name, name + '.c', dependencies: [ramjet_dep, libm])}
endforeach

if mpi.found()
  examples += {'mpi_scan_sort': executable('mpi_scan_sort', 'mpi_scan_sort.c', dependencies: ramjet_mpi_dep)}
endif

if nvcc.found()
  c_compiler = meson.get_compiler('c')
  cudart = c_compiler.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'], required: false)
  compile_cuda = generator(
    nvcc,
    arguments: [
      ['-arch=sm_75', '-Xcompiler=-fPIC', '-I' + meson.project_source_root() / 'include'],
      ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
    depfile: '@BASENAME@.d',
    output: '@BASENAME@.o',
  )
  if cudart.found()
    cuda_runtime = [cudart, c_compiler.find_library('stdc++'), c_compiler.find_library('rt')]
    own_kernels = compile_cuda.process('own_kernels.cu')
    examples += {'own_kernels': executable('own_kernels', own_kernels, dependencies: [ramjet_dep, cuda_runtime], link_language: 'c')}
  endif
endif
