cpu_sources = files(
  'compact.c',
  'copy.c',
  'cpu.c',
  'find.c',
  'fold.c',
  'reduce.c',
  'runs.c',
  'scan.c',
  'team.c',
)
