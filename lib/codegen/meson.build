subdir('c')
codegen_sources = translate_sources + files(
  'formula_text.c',
  'generate.c',
  'listing.c',
  'pack.c',
  'preprocess.c',
  'translate.c',
)
