core_sources = files(
  'call.c',
  'column.c',
  'fault.c',
  'hash.c',
  'log.c',
  'node.c',
  'packing.c',
  'process.c',
  'text.c',
  'tokens.c',
  'trouble.c',
  'type.c',
)
