dispatch_sources = files(
  'contexts.c',
  'dispatch.c',
  'explain.c',
  'functors.c',
  'info.c',
  'scratch.c',
  'short_fold.c',
  'trip.c',
)
