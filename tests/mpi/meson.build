# One program has all the tests, and run.sh starts it on several numbers of ranks. It is built with the MPI that the
# library was. Where Debian's MPICH is installed beside that, a second one has the library's code built with MPICH.
mpi_test_sources = files(
  'by_key.c',
  'errors.c',
  'folds.c',
  'numbers.c',
  'plain_functions.c',
  'ranks.c',
  'sorts.c',
  'traffic.c',
  'yield.c',
)
mpich = dependency('mpich', required: false, include_type: 'system')
uses_mpich = meson.get_compiler('c').get_define('MPICH_VERSION', prefix: '#include <mpi.h>', dependencies: mpi) != ''

mpi_runs = []
mpiexec = find_program(uses_mpich ? 'mpiexec.mpich' : 'mpiexec.openmpi', 'mpiexec', required: false)
if mpiexec.found()
  program = executable('ranks', mpi_test_sources, dependencies: [harness_dep, ramjet_mpi_dep], export_dynamic: true)
  mpi_runs += [[uses_mpich ? 'mpich' : 'open_mpi', mpiexec, [program, examples['mpi_scan_sort']]]]
endif

mpiexec = find_program('mpiexec.mpich', required: false)
if not uses_mpich and mpich.found() and mpiexec.found() and sanitizers.length() == 0
  code = static_library('ramjet_mpich_code', mpi_sources, dependencies: mpich, kwargs: mpi_settings)
  program = executable('ranks_mpich', mpi_test_sources, dependencies: [harness_dep, mpich], export_dynamic: true, link_with: code)
  mpi_runs += [['mpich', mpiexec, [program]]]
endif

# The first run compiles the kernels on each of its ranks, so it has two. Sanitized ranks are slow.
sanitized_counts = {'cpu': '3'}
foreach run : mpi_runs
  foreach backend, arguments : backends
    counts = sanitizers.length() == 0 ? '2 3 1 7' : sanitized_counts.get(backend, '2')
    test(
      '@0@_@1@'.format(run[0], backend),
      find_program('run.sh'),
      args: [backend, counts, run[1].full_path(), run[2]],
      suite: 'mpi',
      timeout: 600,
      kwargs: arguments + {'is_parallel': false},
    )
  endforeach
endforeach
