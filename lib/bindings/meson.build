bindings_sources = files(
  'changes.c',
  'lengths.c',
  'locate.c',
  'mirrors.c',
  'pointees.c',
  'stream_order.c',
)
