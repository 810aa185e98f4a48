foreach layer : ['core', 'cfront', 'functor', 'job', 'context', 'lift', 'codegen', 'bindings', 'route', 'cpu', 'cuda', 'dispatch', 'pipeline', 'partial', 'api']
  subdir(layer)
endforeach

compiler = meson.get_compiler('c')
library_arguments = [
  '-D_GNU_SOURCE',
  '-DRAMJET_VERSION="@0@"'.format(meson.project_version()),
  '-DINSTALLED_COMPILER="@0@"'.format(get_option('prefix') / get_option('libexecdir') / 'ramjet-compiler'),
  # The CPU and the GPU must round alike.
  '-ffp-contract=off',
  # A column's bytes are read as whatever type its formula gives them.
  '-fno-strict-aliasing',
]
# A short call clears and copies many small structs. Tuned for no processor in particular, GCC does that with string
# instructions, which take long to start. This changes nothing about where the library runs.
library_arguments += compiler.get_supported_arguments('-mtune=skylake', '-fno-plt')
# NVTX is only headers, which the toolkit has.
nvtx_arguments = nvcc.found() ? ['-idirafter', toolkit / 'include'] : []
has_nvtx = compiler.has_header('nvtx3/nvToolsExt.h', args: nvtx_arguments)
if has_nvtx
  library_arguments += nvtx_arguments + '-DHAS_NVTX'
endif
library_settings = {
  'c_args': library_arguments,
  'dependencies': [
    dependency('openmp'),
    dependency('threads'),
    dependency('libxxhash').partial_dependency(compile_args: true),
    compiler.find_library('dl', required: false),
    compiler.find_library('m', required: false),
  ],
  'gnu_symbol_visibility': 'hidden',
  'include_directories': [public_headers, include_directories('..')],
}

# All but the precompiled table, which a program made of this code generates.
library_code = static_library(
  'ramjet_code',
  core_sources,
  cfront_sources,
  functor_sources,
  iterator_sources,
  job_sources,
  context_sources,
  lift_sources,
  codegen_sources,
  bindings_sources,
  route_sources,
  cpu_sources,
  cuda_sources,
  dispatch_sources,
  pipeline_sources,
  partial_sources,
  api_sources,
  algorithm_sources,
  kwargs: library_settings,
)
subdir('cuda/table')

library_table = static_library(
  'ramjet_table',
  precompiled_table,
  kwargs: library_settings + {'c_args': library_arguments + precompiled_table_arguments},
)

has_shared = get_option('default_library') != 'static'
has_static = get_option('default_library') != 'shared'
# Threads and the registry refer to the library's code until the process ends.
stay_loaded = '-Wl,-z,nodelete'

ramjet = shared_library(
  'ramjet',
  build_by_default: has_shared,
  install: has_shared,
  # GCC exports a function that has clones for several processors, whatever its visibility.
  link_args: [stay_loaded, '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'] + lift_link_arguments,
  link_depends: 'exports.map',
  link_whole: [library_code, library_table],
  version: meson.project_version(),
  kwargs: library_settings,
)

# Symbols cannot be hidden in the intermediate code of link-time optimisation, so sealing compiles that.
finish_lto = get_option('b_lto') ? ['-flto'] : []
finish_lto += compiler.get_id() == 'gcc' ? ['-flinker-output=nolto-rel'] : []
seal = [find_program('seal.sh'), '@OUTPUT@', find_program('objcopy'), compiler.cmd_array(), finish_lto]
seal += ['-Wl,--whole-archive', '@INPUT@']
ramjet_static = static_library(
  'ramjet',
  custom_target(
    input: [library_code, library_table],
    output: 'ramjet.o',
    command: seal,
  ),
  build_by_default: has_static,
  install: has_static,
)
# What a program links beside the static library. GCC's runtime goes by name, for programs of other compilers.
static_link_arguments = [compiler.get_id() == 'gcc' ? '-lgomp' : '-fopenmp', '-lpthread', '-ldl', '-lm', stay_loaded]
