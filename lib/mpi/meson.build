# libramjet-mpi. It uses the core's public functions, and the table of lib/partial/steps.h.
if get_option('mpi') == 'auto'
  mpi = dependency('mpi', language: 'c', required: false, include_type: 'system')
elif get_option('mpi') == 'none'
  mpi = dependency('', required: false)
else
  mpi = dependency(get_option('mpi'), include_type: 'system')
endif
summary('libramjet-mpi', mpi.found(), bool_yn: true)
if not mpi.found()
  subdir_done()
endif

mpi_sources = files(
  'by_key.c',
  'collective.c',
  'columns.c',
  'context.c',
  'exchange.c',
  'find.c',
  'folds.c',
  'sort.c',
  'splitters.c',
)
mpi_settings = {
  'c_args': ['-D_GNU_SOURCE', '-DRAMJET_VERSION="@0@"'.format(meson.project_version())],
  'gnu_symbol_visibility': 'hidden',
  'include_directories': [public_headers, include_directories('../..')],
}
mpi_dependencies = [mpi, dependency('threads')]
mpi_code = static_library('ramjet_mpi_code', mpi_sources, dependencies: mpi_dependencies, kwargs: mpi_settings)

ramjet_mpi = shared_library(
  'ramjet-mpi',
  build_by_default: has_shared,
  dependencies: mpi_dependencies,
  install: has_shared,
  install_rpath: get_option('prefix') == '/usr' ? '' : '$ORIGIN',
  # A communicator refers to the library's code until it is freed.
  link_args: stay_loaded,
  link_whole: mpi_code,
  link_with: ramjet,
  version: meson.project_version(),
)
ramjet_mpi_static = static_library(
  'ramjet-mpi',
  custom_target(input: mpi_code, output: 'ramjet-mpi.o', command: seal),
  build_by_default: has_static,
  install: has_static,
)
