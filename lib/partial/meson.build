partial_sources = files(
  'blocks.c',
  'folds.c',
  'inspect.c',
  'steps.c',
)
