algorithm_sources = files(
  'find.c',
  'reduce.c',
  'scan.c',
  'sort.c',
  'transform.c',
)
