foreach layer : ['core', 'functor', 'job', 'codegen', 'cpu', 'cuda', 'dispatch']
  subdir(layer)
endforeach

compiler = meson.get_compiler('c')
library_arguments = [
  '-D_GNU_SOURCE',
  '-DRAMJET_VERSION="@0@"'.format(meson.project_version()),
  # The CPU and the GPU must round alike.
  '-ffp-contract=off',
  # A column's bytes are read as whatever type its formula gives them.
  '-fno-strict-aliasing',
]
# A short call clears and copies many small structs. Tuned for no processor in particular, GCC does that with string
# instructions, which take long to start. This changes nothing about where the library runs.
library_arguments += compiler.get_supported_arguments('-mtune=skylake', '-fno-plt')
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
  functor_sources,
  iterator_sources,
  job_sources,
  codegen_sources,
  cpu_sources,
  cuda_sources,
  dispatch_sources,
  algorithm_sources,
  kwargs: library_settings,
)
subdir('cuda/table')

ramjet = shared_library(
  'ramjet',
  precompiled_table,
  # Threads and the registry refer to the library's code until the process ends.
  link_args: '-Wl,-z,nodelete',
  link_whole: library_code,
  install: true,
  version: meson.project_version(),
  kwargs: library_settings + {'c_args': library_arguments + precompiled_table_arguments},
)
