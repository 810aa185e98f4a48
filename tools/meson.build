# It finds the library from its own folder, so that it runs from any prefix, and after that is moved.
is_beside_bin = not get_option('bindir').contains('/') and not get_option('libdir').startswith('/')
ramjet_info = executable(
  'ramjet-info',
  'ramjet_info.c',
  dependencies: ramjet_dep,
  install: true,
  install_rpath: is_beside_bin ? '$ORIGIN/..' / get_option('libdir') : get_option('prefix') / get_option('libdir'),
)
