translate_sources = files(
    'declarations.c',
    'declarators.c',
    'expressions.c',
    'initializers.c',
    'library.c',
    'literals.c',
    'operators.c',
    'records.c',
    'scope.c',
    'statements.c',
    'translator.c',
    'types.c',
)
