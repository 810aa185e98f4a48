algorithm_sources = files(
  'find.c',
  'reduce.c',
  'scan.c',
  'segmented.c',
  'sort.c',
  'transform.c',
)
