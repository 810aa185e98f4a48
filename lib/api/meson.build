api_sources = files(
  'contexts.c',
  'functors.c',
  'info.c',
  'qsort.c',
  'reports.c',
  'scratch.c',
)
