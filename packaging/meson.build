# The ways for a program to find the library: as a subproject, through pkg-config, and through CMake.
static_dep = declare_dependency(
  include_directories: public_headers,
  link_args: static_link_arguments,
  link_with: ramjet_static,
)
ramjet_dep = has_shared ? declare_dependency(include_directories: public_headers, link_with: ramjet) : static_dep
meson.override_dependency('ramjet', ramjet_dep)

install_subdir('../include/ramjet', install_dir: get_option('includedir'), exclude_files: mpi.found() ? [] : 'mpi.h')

import('pkgconfig').generate(
  has_shared ? ramjet : ramjet_static,
  description: 'Thrust\'s algorithms and iterators for C, on the GPU or the CPU',
  libraries: has_shared ? [] : static_link_arguments,
  libraries_private: static_link_arguments,
)

if mpi.found()
  ramjet_mpi_dep = declare_dependency(dependencies: [ramjet_dep, mpi], link_with: has_shared ? ramjet_mpi : ramjet_mpi_static)
  meson.override_dependency('ramjet-mpi', ramjet_mpi_dep)
  import('pkgconfig').generate(
    name: 'ramjet-mpi',
    description: 'Ramjet\'s algorithms across MPI ranks',
    libraries: ['-L${libdir}', '-lramjet-mpi', mpi],
    requires: 'ramjet = ' + meson.project_version(),
  )
endif

cmake_folder = get_option('libdir') / 'cmake/ramjet'
foreach name : ['ramjet-config.cmake', 'ramjet-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'CMAKE_FOLDER': get_option('prefix') / cmake_folder,
      'INCLUDE_FOLDER': get_option('prefix') / get_option('includedir'),
      'HAS_SHARED': has_shared.to_int(),
      'HAS_STATIC': has_static.to_int(),
      'HAS_MPI': mpi.found().to_int(),
      'STATIC_LINK_ARGUMENTS': ';'.join(static_link_arguments),
    },
    install_dir: cmake_folder,
  )
endforeach
