functor_sources = files(
  'apply.c',
  'apply_builtin.c',
  'apply_function.c',
  'callback.c',
  'conversions.c',
  'formula.c',
  'functor.c',
  'layout.c',
  'operations.c',
  'plain.c',
  'registry.c',
  'sort_key.c',
)
