# Instrumented code is declined, so what is to be translated has none, whatever the build's options.
plain_code = ['-O2', '-fno-sanitize=all', '-fno-lto']
plain_code += get_option('b_coverage') ? ['-fprofile-exclude-files=.'] : []
lift_settings = {'c_args': '-D_GNU_SOURCE', 'include_directories': [public_headers, '../..']}
lift_internals = {'dependencies': library_settings['dependencies'], 'link_with': [library_code, library_table]}

# run.sh links this with the cases of each compiler.
comparer = static_library('comparer', 'compare.c', 'linked.c', 'pages.c', 'trial.c', kwargs: lift_settings)
instructions = executable(
  'instructions',
  'instructions.c',
  kwargs: lift_settings + lift_internals + {'dependencies': [lift_internals['dependencies'], zydis]},
)

lift_cases = executable(
  'lift_cases',
  custom_target(output: 'instruction_cases.c', command: [instructions, '1', '1'], capture: true),
  'context.c',
  files('corpus/addresses.c', 'corpus/comparators.c', 'corpus/libc.c', 'corpus/libm.c', 'corpus/maps.c'),
  files('corpus/operators.c'),
  link_whole: comparer,
  kwargs: lift_settings + lift_internals + {'c_args': plain_code + ['-O1', '-fno-builtin', '-D_GNU_SOURCE']},
)
test('lift_cases', lift_cases, args: 'count', suite: 'cpu', timeout: 300)
test('lift_cases', lift_cases, args: ['gpu', '0', '3'], suite: 'card', timeout: 900, kwargs: backends['card'])
