iterator_sources = files(
  'array.c',
  'constant.c',
  'counting.c',
  'discard.c',
  'evaluate.c',
  'fit.c',
  'iterator.c',
  'permuted.c',
  'transformed.c',
  'transformed_output.c',
  'view.c',
  'zip.c',
)
