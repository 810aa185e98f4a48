# Each row is a program of TESTs (see harness/harness.h), which runs once on each backend. Whatever its folder,
# test_NAME.c is built as tests/test_NAME and is run as the test NAME. The tables further down are keyed by NAME.
test_files = [
  'algorithms/test_big.c',
  'algorithms/test_bins.c',
  'algorithms/test_by_key.c',
  'algorithms/test_complex.c',
  'algorithms/test_composed_examples.c',
  'algorithms/test_composed_properties.c',
  'algorithms/test_counting.c',
  'algorithms/test_elementwise.c',
  'algorithms/test_every_kind.c',
  'algorithms/test_exact_groups.c',
  'algorithms/test_exact_sums.c',
  'algorithms/test_exact_totals.c',
  'algorithms/test_extrema.c',
  'algorithms/test_find.c',
  'algorithms/test_float_scans.c',
  'algorithms/test_floats.c',
  'algorithms/test_full_tiles.c',
  'algorithms/test_histogram.c',
  'algorithms/test_host_loops.c',
  'algorithms/test_host_sort.c',
  'algorithms/test_kernels.c',
  'algorithms/test_large_sort.c',
  'algorithms/test_matrices.c',
  'algorithms/test_merge.c',
  'algorithms/test_merge_sort.c',
  'algorithms/test_overlap.c',
  'algorithms/test_predicates.c',
  'algorithms/test_properties.c',
  'algorithms/test_qsort.c',
  'algorithms/test_radix_sort.c',
  'algorithms/test_rearrange.c',
  'algorithms/test_reduce.c',
  'algorithms/test_rows.c',
  'algorithms/test_sample_sort.c',
  'algorithms/test_scan.c',
  'algorithms/test_search.c',
  'algorithms/test_segment_bounds.c',
  'algorithms/test_segment_examples.c',
  'algorithms/test_segmented_sort.c',
  'algorithms/test_segments.c',
  'algorithms/test_select.c',
  'algorithms/test_selection.c',
  'algorithms/test_short_floats.c',
  'algorithms/test_sort.c',
  'algorithms/test_transform.c',
  'algorithms/test_untouched.c',
  'algorithms/test_whole_values.c',
  'algorithms/test_wide_elements.c',
  'algorithms/test_wide_integers.c',
  'algorithms/test_word_count.c',
  'iterators/test_iterators.c',
  'iterators/test_random.c',
  'iterators/test_types.c',
  'iterators/test_views.c',
  'functors/test_atomics.c',
  'functors/test_builtins.c',
  'functors/test_by_value.c',
  'functors/test_c_functors.c',
  'functors/test_combinators.c',
  'functors/test_created.c',
  'functors/test_created_text.c',
  'functors/test_functions.c',
  'functors/test_narrow.c',
  'functors/test_typed_comparators.c',
  'pipelines/test_capture.c',
  'pipelines/test_loops.c',
  'pipelines/test_plan_lifetimes.c',
  'pipelines/test_plans.c',
  'pipelines/test_truncated.c',
  'pipelines/test_truncated_properties.c',
  'runtime/test_chains.c',
  'runtime/test_compiler.c',
  'runtime/test_contexts.c',
  'runtime/test_cpu.c',
  'runtime/test_descriptors.c',
  'runtime/test_disk_cache.c',
  'runtime/test_dry_run.c',
  'runtime/test_endurance.c',
  'runtime/test_errors.c',
  'runtime/test_info.c',
  'runtime/test_limits.c',
  'runtime/test_messages.c',
  'runtime/test_neighbours.c',
  'runtime/test_pointers.c',
  'runtime/test_precompiled.c',
  'runtime/test_processes.c',
  'runtime/test_routes.c',
  'runtime/test_scratch.c',
  'runtime/test_setups.c',
  'runtime/test_sharing.c',
  'runtime/test_warm_calls.c',
  'docs/test_from_thrust.c',
]
if meson.get_compiler('c').has_header('dlpack/dlpack.h')
  test_files += 'iterators/test_dlpack.c'
endif
if has_nvtx
  test_files += 'runtime/test_profiling.c'
endif
model_sources = files('model/numbers.c', 'model/property.c', 'model/shapes.c', 'model/trees.c')
more_sources = {'properties': model_sources, 'composed_properties': model_sources}
foreach topic : ['capture', 'chains', 'plans', 'truncated_properties']
  more_sources += {topic: files('harness/families.c')}
endforeach

harness_dependencies = [
  ramjet_dep,
  dependency('cmocka'),
  dependency('threads'),
  meson.get_compiler('c').find_library('m'),
  meson.get_compiler('c').find_library('dl'),
]
# Tests compare floats bit for bit with the GPU's, which fuses nothing unasked.
harness_arguments = ['-D_GNU_SOURCE', '-ffp-contract=off']
harness_arguments += '-DARCHITECTURES=",@0@,"'.format(','.join(cuda_architectures))
harness = static_library(
  'harness',
  files('harness/assertions.c', 'harness/data.c', 'harness/main.c', 'harness/memory.c', 'harness/programs.c'),
  files('harness/segments.c'),
  c_args: harness_arguments,
  dependencies: harness_dependencies,
  include_directories: '..',
)
harness_dep = declare_dependency(
  compile_args: harness_arguments,
  dependencies: harness_dependencies,
  include_directories: '..',
  link_whole: harness,
)

# Each backend's arguments to test().
backends = {'cpu': {}, 'card': {'is_parallel': false}}

subdir('standin')
if standin_found
  backends += {'standin': {'env': standin_env, 'depends': standin_libraries}}

  # These programs steer the stand-in, so they link it and run on nothing else.
  standin_tests = ['standin/test_standin.c', 'standin/test_standin_capture.c', 'standin/test_standin_graphs.c']
  standin_tests += 'runtime/test_large_sort_failures.c'
  foreach file : ['pipelines/test_graph_costs.c', 'runtime/test_auto.c', 'runtime/test_failures.c'] + standin_tests
    topic = file.split('/test_')[1].split('.')[0]
    program = executable(
      'test_' + topic,
      file,
      c_args: '-DSAMPLES="@0@"'.format(meson.current_source_dir() / 'standin/test_standin.cu'),
      dependencies: [harness_dep, standin_dep],
    )
    test(topic, program, args: 'standin', suite: 'standin', timeout: 600, kwargs: backends['standin'])
  endforeach
endif

subdir('c_functors')
more_dependencies = {'atomics': libatomic_dep, 'c_functors': c_functors_dep, 'processes': dependency('openmp')}
plugins = []
foreach factor : ['2', '3']
  plugins += shared_module(
    'plugin_' + factor,
    'c_functors/plugin.c',
    c_args: '-DFACTOR=' + factor,
    dependencies: headers_only,
    name_prefix: '',
  )
endforeach

# What a program loads or runs.
needed_files = {'c_functors': plugins, 'plan_lifetimes': plugins, 'compiler': compiler_program, 'disk_cache': compiler_program, 'info': ramjet_info, 'setups': ramjet_info}
if has_nvtx
  needed_files += {'profiling': shared_module('profiler', 'runtime/profiler.c', c_args: nvtx_arguments, name_prefix: '')}
endif

if lifts
  subdir('lift')
  test_files += ['functors/test_lift.c', 'functors/test_lift_bounds.c', 'functors/test_lift_declines.c']
  plain_code_dep = declare_dependency(compile_args: plain_code, link_args: '-rdynamic')
  more_dependencies += {'lift': plain_code_dep, 'lift_bounds': plain_code_dep, 'lift_declines': plain_code_dep}
  test_files += ['functors/test_host_memory.c', 'functors/test_host_strings.c']
  more_dependencies += {'host_memory': plain_code_dep, 'host_strings': plain_code_dep}
  test_files += ['functors/test_text_or_code.c', 'functors/test_followed_pointers.c']
  more_dependencies += {'text_or_code': plain_code_dep, 'followed_pointers': plain_code_dep}
  test_files += 'functors/test_addresses.c'
  more_dependencies += {'addresses': plain_code_dep}
  plain_plugins = []
  foreach factor : ['3', '5']
    plain_plugins += shared_module(
      'plain_plugin_' + factor,
      'lift/plugin.c',
      c_args: plain_code + ['-DFACTOR=' + factor, '-fsemantic-interposition'],
      dependencies: meson.get_compiler('c').find_library('m'),
      link_args: '-Wl,-z,lazy',
      name_prefix: '',
    )
  endforeach
  needed_files += {'lift_declines': plain_plugins}
endif

foreach file : test_files
  topic = file.split('/test_')[1].split('.')[0]
  program = executable(
    'test_' + topic,
    file,
    more_sources.get(topic, []),
    dependencies: [harness_dep, more_dependencies.get(topic, [])],
    link_depends: needed_files.get(topic, []),
  )
  foreach backend, arguments : backends
    test(topic, program, args: backend, suite: backend, timeout: 600, kwargs: arguments)
  endforeach
endforeach

test(
  'misuse',
  find_program('misuse.sh'),
  args: [meson.current_source_dir() / '../include', meson.get_compiler('c').cmd_array()[-1]],
  suite: 'cpu',
  timeout: 120,
)

test('from_thrust_page', find_program('docs/from_thrust.py'), args: nvcc.found() ? toolkit / 'include' : [], suite: 'cpu')

sanitizers = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]
foreach backend, arguments : backends
  if backend != 'card'
    test(
      'doc_samples',
      find_program('docs/doc_samples.py'),
      args: [meson.project_build_root() / 'lib', meson.get_compiler('c').cmd_array()[-1], sanitizers],
      suite: backend,
      timeout: 300,
      kwargs: arguments,
    )
  endif
endforeach

# Python cannot load a sanitized library.
if sanitizers.length() == 0
  subdir('python')
endif

if mpi.found()
  subdir('mpi')
endif

if nvcc.found()
  subdir('toolkit')
  if cudart.found()
    program = executable(
      'test_runtime',
      'toolkit/test_runtime.c',
      compile_cuda.process('toolkit/kernels.cu'),
      dependencies: [harness_dep, cuda_headers, cuda_runtime],
    )
    test('runtime', program, args: 'card', suite: 'card', timeout: 600, kwargs: backends['card'])
  endif
endif
