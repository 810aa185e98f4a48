/* Calls plain function pointers, which no macro has described. There is a CPU loop for each signature that rj_fn
 * can recognize. */
#include <string.h>

#include "lib/functor/function.h"
#include "lib/functor/number_pairs.h"

/* The state that follows the arguments is where the function's address is kept. */
#define CALLEE(arity) (*(const rj_address *)(const void *)at[(arity) + 1])
#define AT(T, k) (*(T *)(void *)(at[k] + i * step[k]))

// clang-format off
#define DEFINE(result, R, result_class, kind, T, class) \
    static void unary_##result##_##kind(ptrdiff_t n, char *const *at, const ptrdiff_t *step) { \
        R (*const f)(T) = (R (*)(T))CALLEE(1); \
        for (ptrdiff_t i = 0; i < n; i++) AT(R, 0) = f(AT(T, 1)); \
    } \
    static void binary_##result##_##kind(ptrdiff_t n, char *const *at, const ptrdiff_t *step) { \
        R (*const f)(T, T) = (R (*)(T, T))CALLEE(2); \
        for (ptrdiff_t i = 0; i < n; i++) AT(R, 0) = f(AT(T, 1), AT(T, 2)); \
    }
STANDARD_PAIRS(DEFINE)
// clang-format on

/* The place of one of a loop's operands. A sort spends much of its time in the loops below, which keep theirs in
 * registers: for all that the compiler knows, the function could change `at` and `step`. */
typedef struct {
    char *at;
    ptrdiff_t step;
} Cursor;

static inline void *next(Cursor *cursor)
{
    char *at = cursor->at;
    cursor->at += cursor->step;
    return at;
}

static void compare(ptrdiff_t n, char *const *at, const ptrdiff_t *step)
{
    int (*const f)(const void *, const void *) = (int (*)(const void *, const void *))CALLEE(2);
    Cursor cursors[] = {{at[0], step[0]}, {at[1], step[1]}, {at[2], step[2]}};
    for (; n > 0; n--)
        *(int *)next(&cursors[0]) = f(next(&cursors[1]), next(&cursors[2]));
}

static inline void compare_with(bool is_bare, ptrdiff_t n, char *const *at, const ptrdiff_t *step)
{
    int (*const f)(const void *, const void *, void *) = (int (*)(const void *, const void *, void *))CALLEE(3);
    Cursor cursors[] = {{at[0], step[0]}, {at[1], step[1]}, {at[2], step[2]}, {at[3], step[3]}};
    for (; n > 0; n--) {
        void *state = next(&cursors[3]);
        if (is_bare)
            memcpy((void *)&state, state, sizeof state);
        *(int *)next(&cursors[0]) = f(next(&cursors[1]), next(&cursors[2]), state);
    }
}

static void compare_with_state(ptrdiff_t n, char *const *at, const ptrdiff_t *step)
{
    compare_with(false, n, at, step);
}

static void compare_with_bare_state(ptrdiff_t n, char *const *at, const ptrdiff_t *step)
{
    compare_with(true, n, at, step);
}

static rj_loop loop_for(uint64_t arity, uint64_t result, uint64_t kind)
{
#define ROW(result, R, result_class, kind, T, class) \
    [result][kind] = {NULL, unary_##result##_##kind, binary_##result##_##kind},
    static const rj_loop loops[KIND_COUNT][KIND_COUNT][4] = {
        [RJ_I32][RJ_VOID] = {NULL, NULL, compare, compare_with_state}, STANDARD_PAIRS(ROW)};
    return arity < 4 && result < KIND_COUNT && kind < KIND_COUNT ? loops[result][kind][arity] : NULL;
}

static rj_type public_type(uint64_t kind)
{
    const Type *type = number_type((uint32_t)kind);
    return (rj_type){(uint16_t)kind, (uint16_t)type->alignment, type->size};
}

const Function *plain_function(Call *call, rj_address address, uint64_t signature, const char *name)
{
    /* rj_fn packs the arity, the result's kind and the parameters' one kind into a byte each. */
    const uint64_t arity = signature >> 16 & 255;
    const uint64_t result = signature >> 8 & 255;
    const uint64_t kind = signature & 255;
    const bool has_pointers = kind == RJ_VOID || signature & RJ_POINTERS_;
    const rj_loop loop = kind <= RJ_F64 ? loop_for(arity, result, has_pointers ? RJ_VOID : kind) : NULL;
    Function *function = loop ? NEW(call, Function, 1) : NULL;
    if (!function)
        return NULL;

    /* Describe it as RJ_PROTOTYPE would. A parameter of kind RJ_VOID is a `void *`. */
    function->is_plain = true;
    function->is_guessed = signature & IS_GUESSED;
    rj_definition *definition = &function->definition;
    *definition = (rj_definition){.arity = (int)arity,
                                  .name = name,
                                  .address = address,
                                  .loop = loop,
                                  .state = &definition->address,
                                  .returns = public_type(result)};
    for (size_t k = 0; k < arity; k++)
        definition->parameters[k] =
            (rj_parameter){public_type(k < 2 ? kind : RJ_VOID), .pointer = has_pointers, .read_only = k < 2};

    /* rj_qsort_r's state is no array, but a pointer that is passed on as it is. */
    if (signature == QSORT_R_SIGNATURE) {
        definition->parameters[2] = (rj_parameter){.type = public_type(RJ_U64)};
        definition->loop = compare_with_bare_state;
    }
    return function;
}

bool is_qsort_comparator(const Function *function)
{
    const rj_definition *definition = &function->definition;
    bool is = definition->returns.kind == RJ_I32 && (definition->arity == 2 || definition->arity == 3);
    for (int k = 0; is && k < definition->arity; k++) {
        const rj_parameter *parameter = &definition->parameters[k];
        is = parameter->pointer && (parameter->read_only || k == 2);
    }
    return is;
}
