dispatch_sources = files(
  'contexts.c',
  'dispatch.c',
  'explain.c',
  'functors.c',
  'short_fold.c',
  'trip.c',
)
