cpu_sources = files(
  'compact.c',
  'copy.c',
  'cpu.c',
  'find.c',
  'fold.c',
  'merge_path.c',
  'reduce.c',
  'runs.c',
  'scan.c',
  'sort.c',
  'team.c',
)
