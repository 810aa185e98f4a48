dispatch_sources = files(
  'contexts.c',
  'dispatch.c',
  'explain.c',
  'trip.c',
)
