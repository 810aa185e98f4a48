# A family has its rows in gpu/NAME.c, and their peers in gpu/NAME.cu.
families = [
  'scan',
  'reduce',
  'elementwise',
  'select',
  'segmented',
  'sort',
  'radix_sort',
  'merge',
  'histogram',
  'segmented_sort',
  'sweep',
  'plans',
  'selection',
  'matrix',
  'bins',
  'wide',
  'numbers',
]
# These have their peers in the files of others, since nvcc takes seconds over each file's headers.
borrowers = ['scan_table', 'find', 'small', 'queue', 'host_data', 'auto', 'first_calls', 'truncated', 'exact_sum',
  'large_sort']

table = files('arrays.c', 'chart.c', 'jobs.c', 'linked_data.c', 'measure.c', 'openmp.c', 'segments.c', 'table.c')
settings = {
  # A row leaves out the limits that it does not have.
  'c_args': ['-D_GNU_SOURCE', '-O3', '-Wno-missing-field-initializers'],
  'dependencies': [ramjet_dep, dependency('openmp'), meson.get_compiler('c').find_library('m')],
  'include_directories': '..',
  'build_by_default': false,
}

cpu_rows = files('cpu/loops.c', 'cpu/placement.c', 'cpu/platform.c', 'cpu/segmented.c', 'cpu/small.c', 'cpu/threads.c', 'cpu/types.c')
cpu_rows += files('cpu/exact_sum.c')
cpu_rows += files('cpu/linked_sort.c')
cpu_settings = settings
# The sorts' peers are C++. Highway's is there if libhwy-dev is installed.
if add_languages('cpp', required: false, native: false)
  highway = dependency('libhwy-contrib', required: false)
  vqsort = highway.found() ? declare_dependency(compile_args: '-DHAS_VQSORT', dependencies: [highway, dependency('libhwy')]) : []
  cpu_rows += files('cpu/sort.c', 'cpu/sort_peers.cpp')
  cpu_settings += {'cpp_args': '-O3', 'dependencies': settings['dependencies'] + [vqsort]}
endif
executable('bench_cpu', table, cpu_rows, kwargs: cpu_settings)

# The sweep needs no peers, and runs on the GPU if there is one.
executable('bench_sweep', files('sweep/calls.c', 'sweep/draw.c', 'sweep/main.c'), kwargs: settings)

# comparators/survey.py preloads this into other programs.
shared_module(
  'comparator_probe',
  'comparators/probe.c',
  kwargs: settings + {
    'dependencies': library_settings['dependencies'],
    'include_directories': [public_headers, '..'],
    'link_with': library_code,
  },
)

if mpi.found()
  mpi_rows = files('mpi/main.c', 'mpi/model.c', '../tests/mpi/traffic.c')
  executable('bench_mpi', mpi_rows, kwargs: settings + {'dependencies': settings['dependencies'] + ramjet_mpi_dep})
endif

if not nvcc.found()
  subdir_done()
endif

root = meson.current_source_dir() / '..'
nvcc_arguments = ['-O3', '-std=c++17', '--extended-lambda', '-Xcompiler=-fPIC', '-I' + root, '-I' + root / 'include']
# ./dev puts the pinned CUB and Thrust here, ahead of the toolkit's own. The profiler's marks would add to their time.
cccl = meson.current_build_dir() / 'cccl/nvidia/cu13/include/cccl'
nvcc_arguments += ['-I' + cccl, '-DCCCL_DISABLE_NVTX']
foreach architecture : cuda_architectures.length() > 0 ? cuda_architectures : ['90']
  nvcc_arguments += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach

peer_objects = []
foreach name : ['platform'] + families
  peer_objects += custom_target(
    input: 'gpu' / name + '.cu',
    output: name + '.o',
    depfile: name + '.d',
    command: [nvcc, nvcc_arguments, '-MMD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

# nvcc links the peers, so that nothing here needs to know where CUDA's runtime lies.
peers = custom_target(
  input: peer_objects,
  output: 'libpeers.so',
  command: [nvcc, nvcc_arguments, '-shared', '-Xlinker=-soname=libpeers.so', '@INPUT@', '-o', '@OUTPUT@'],
)

rows = []
foreach name : families + borrowers
  rows += 'gpu' / name + '.c'
endforeach
# Most programs are compiled with -O2, and so is this row's comparator.
plain_row = static_library('plain_row', 'gpu/host_pointers.c', 'gpu/plain_pointers.c', kwargs: settings + {'c_args': settings['c_args'] + '-O2'})
executable('bench_gpu', table, rows, link_whole: plain_row, link_with: peers, kwargs: settings)
