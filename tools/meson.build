# The program finds the library from its own folder, so that it runs from any prefix, and after that is moved.
if get_option('prefix') == '/usr'
  library_folder = ''
elif get_option('bindir').contains('/') or get_option('libdir').startswith('/')
  library_folder = get_option('prefix') / get_option('libdir')
else
  library_folder = '$ORIGIN/..' / get_option('libdir')
endif

ramjet_info = executable(
  'ramjet-info',
  'ramjet_info.c',
  dependencies: ramjet_dep,
  install: true,
  install_rpath: library_folder,
)
