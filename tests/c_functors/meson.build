# The parts of test_c_functors. Its cases are C that compilers warn about.
headers_only = harness_dep.partial_dependency(compile_args: true, includes: true)
# For a compound assignment to an _Atomic float, gcc calls libatomic.
libatomic_dep = declare_dependency(link_args: '-latomic')
c_functors_dep = declare_dependency(
  dependencies: libatomic_dep,
  link_whole: [
    static_library('cases', 'atomics.c', 'exact_math.c', 'expressions.c', 'floats.c', 'library.c', 'objects.c', 'refusals.c', c_args: '-w', dependencies: headers_only),
    static_library('overflow', 'overflow.c', c_args: ['-w', '-fwrapv', '-fno-sanitize=undefined'], dependencies: headers_only),
    static_library('dialect', 'dialect.c', c_args: ['-w', '-funsigned-char', '-fshort-enums'], dependencies: headers_only),
  ],
  link_with: static_library('archive', 'archive.c', dependencies: headers_only),
)

# These programs call the translator, which the shared library hides.
foreach topic, link_arguments : {'portable_text': [], 'survey': ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc']}
  program = executable(
    'test_' + topic,
    topic + '.c',
    dependencies: [harness_dep, library_settings['dependencies']],
    link_args: link_arguments,
    link_with: [library_code, library_table],
  )
  test(topic, program, args: 'cpu', suite: 'cpu')
endforeach
