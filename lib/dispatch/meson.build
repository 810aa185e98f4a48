dispatch_sources = files(
  'contexts.c',
  'dispatch.c',
  'explain.c',
  'functors.c',
  'trip.c',
)
