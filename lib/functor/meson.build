functor_sources = files(
  'apply.c',
  'apply_builtin.c',
  'apply_function.c',
  'callback.c',
  'conversions.c',
  'float_sums.c',
  'formula.c',
  'functor.c',
  'operations.c',
  'plain.c',
  'registry.c',
  'sort_key.c',
)
