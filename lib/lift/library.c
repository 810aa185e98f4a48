/* Calls of libc and libm in lifted code. Those that have a model in models.S are known by their addresses, and
 * the model is lifted in their place. Any other is followed like the user's own code, which is how `exp` comes
 * to give the very bits that it gives on the CPU. */
#include <gnu/lib-names.h>

#include "lib/lift/lifter.h"

enum { LONGEST_STRING = 65536 };

/* A model's traits. */
enum {
    FIRST_IS_STRING = 1, /* That argument ends with a NUL. */
    SECOND_IS_STRING = 2,
    BOTH_ARE_STRINGS = 3,
    COMPARES = 4,  /* It compares bytes as they are, which the kernel can do a word at a time in host memory. */
    HAS_LIMIT = 8, /* Its third argument is the most that it compares. */
    COLLATES = 16, /* The model is right only in a locale that has no rules of collation. */
    HAS_BASE = 32, /* Its third argument is a number's base, and the model knows only 10. */
};

/* X(library, function, its model, its traits) */
#define MODELS(X) \
    X(LIBC_SO, strcmp, strcmp, BOTH_ARE_STRINGS | COMPARES) \
    X(LIBC_SO, strcoll, strcmp, BOTH_ARE_STRINGS | COMPARES | COLLATES) \
    X(LIBC_SO, strncmp, strncmp, BOTH_ARE_STRINGS | COMPARES | HAS_LIMIT) \
    X(LIBC_SO, strcasecmp, strcasecmp, BOTH_ARE_STRINGS) \
    X(LIBC_SO, strncasecmp, strncasecmp, BOTH_ARE_STRINGS) \
    X(LIBC_SO, strlen, strlen, FIRST_IS_STRING) \
    X(LIBC_SO, strnlen, strnlen, FIRST_IS_STRING) \
    X(LIBC_SO, strchr, strchr, FIRST_IS_STRING) \
    X(LIBC_SO, strchrnul, strchrnul, FIRST_IS_STRING) \
    X(LIBC_SO, strrchr, strrchr, FIRST_IS_STRING) \
    X(LIBC_SO, strspn, strspn, SECOND_IS_STRING) \
    X(LIBC_SO, strcspn, strcspn, SECOND_IS_STRING) \
    X(LIBC_SO, strpbrk, strpbrk, SECOND_IS_STRING) \
    X(LIBC_SO, strstr, strstr, SECOND_IS_STRING) \
    X(LIBC_SO, strcpy, strcpy, SECOND_IS_STRING) \
    X(LIBC_SO, stpcpy, stpcpy, SECOND_IS_STRING) \
    X(LIBC_SO, strcat, strcat, SECOND_IS_STRING) \
    X(LIBC_SO, strncpy, strncpy, SECOND_IS_STRING) \
    X(LIBC_SO, memcmp, memcmp, COMPARES | HAS_LIMIT) \
    X(LIBC_SO, __memcmpeq, memcmp, COMPARES | HAS_LIMIT) \
    X(LIBC_SO, memchr, memchr, 0) \
    X(LIBC_SO, memrchr, memrchr, 0) \
    X(LIBC_SO, memcpy, memcpy, 0) \
    X(LIBC_SO, memmove, memcpy, 0) \
    X(LIBC_SO, memset, memset, 0) \
    X(LIBC_SO, wcscmp, wcscmp, 0) \
    X(LIBC_SO, wcsncmp, wcsncmp, 0) \
    X(LIBC_SO, wmemcmp, wmemcmp, 0) \
    X(LIBC_SO, wcslen, wcslen, 0) \
    X(LIBC_SO, strtol, strtol, HAS_BASE) \
    X(LIBC_SO, __isoc23_strtol, strtol, HAS_BASE) \
    X(LIBC_SO, difftime, difftime, 0) \
    X(LIBC_SO, tolower, tolower, 0) \
    X(LIBC_SO, toupper, toupper, 0) \
    X(LIBC_SO, abort, abort, 0) \
    X(LIBC_SO, __assert_fail, abort, 0) \
    X(LIBM_SO, sqrt, sqrt, 0) \
    X(LIBM_SO, sqrtf, sqrtf, 0)

#define DECLARE_MODEL(library, function, model, traits) \
    __attribute__((visibility("hidden"))) void model_##model(void);
MODELS(DECLARE_MODEL) // NOLINT(readability-redundant-declaration)

typedef struct {
    const char *library, *name;
    void (*model)(void);
    unsigned traits;
} Model;

#define MODEL_ROW(library, function, model, traits) {library, #function, model_##model, traits},
static const Model models[] = {MODELS(MODEL_ROW)};

static const Model *model_at(Lifter *l, uintptr_t address)
{
    /* The addresses are looked up once for each translation. */
    if (!l->modelled) {
        l->modelled = lifter_allocate(l, &l->lasting, COUNT_OF(models) * sizeof *l->modelled);
        for (size_t k = 0; k < COUNT_OF(models); k++)
            l->modelled[k] = system_symbol(models[k].library, models[k].name, NULL);
    }
    for (size_t k = 0; k < COUNT_OF(models); k++)
        if (l->modelled[k] == address)
            return &models[k];
    return NULL;
}

/* ---- Constant strings ---- */

/* With its NUL; or UINT64_MAX if it has none. */
static uint64_t string_size(Lifter *l, const Region *region, uint64_t address)
{
    const uint64_t offset = address - region->begin;
    char byte = 1;
    uint64_t size = 0;
    while (byte && offset < region->size && size < smaller(region->size - offset, LONGEST_STRING))
        read_image(&byte, note_read(l, host_address(region, address + size++), 1), 1);
    return byte ? UINT64_MAX : size;
}

/* How many bytes can be read from the pointer before a NUL has been. */
static uint64_t string_bound(Lifter *l, const Value *pointer)
{
    const Region *region = pointer->regions ? first_region(l, pointer->regions) : NULL;
    if (!region || region->kind != REGION_IMAGE || region->segment.writable)
        return UINT64_MAX;
    if (is_known(pointer))
        return string_size(l, region, pointer->range.low);

    /* A pointer from a table is bounded by the longest of its strings. */
    uint64_t bound = pointer->choices ? 0 : UINT64_MAX;
    for (size_t k = 0; pointer->choices && k < pointer->choices->count; k++)
        bound = larger(bound, string_size(l, region, pointer->choices->at[k]));
    return bound;
}

/* ---- Short copies, which keep track of the addresses in a struct ---- */

static unsigned piece_bits(uint64_t left)
{
    return left >= 8 ? 64 : left >= 4 ? 32 : 8;
}

void copy_bytes(Lifter *l, IrNode *to, IrNode *from, uint64_t count)
{
    IrNode *pieces[MAX_UNROLLED_BYTES / 8 + 4];
    for (uint64_t at = 0, k = 0; at < count; at += piece_bits(count - at) / 8)
        pieces[k++] = load(l, by_number(l, DO_ADD, 64, from, at), piece_bits(count - at));
    for (uint64_t at = 0, k = 0; at < count; at += piece_bits(count - at) / 8)
        store(l, by_number(l, DO_ADD, 64, to, at), piece_bits(count - at), pieces[k++]);
}

void fill_bytes(Lifter *l, IrNode *to, IrNode *pattern, uint64_t count)
{
    for (uint64_t at = 0; at < count; at += piece_bits(count - at) / 8)
        store(l, by_number(l, DO_ADD, 64, to, at), piece_bits(count - at),
              by_number(l, DO_SHIFT_RIGHT, 64, pattern, at % 8 * 8));
}

static bool unroll(Lifter *l, const Model *model)
{
    IrNode *to = get(l, RDI);
    IrNode *from = get(l, RSI);
    IrNode *count = get(l, RDX);

    /* A count that is large or not known is left to the model's loop. */
    if (!is_plain_number(count) || count->value.range.low > MAX_UNROLLED_BYTES) {
        if (model->model == model_memcpy && to->value.regions & from->value.regions)
            decline(l, "moves a varying number of bytes between places that may overlap");
        return false;
    }
    if (model->model == model_memcpy)
        copy_bytes(l, to, from, count->value.range.low);
    else
        fill_bytes(l, to, by_number(l, DO_MULTIPLY, 64, unary(l, DO_COPY, 8, from), UINT64_MAX / 255),
                   count->value.range.low);
    set(l, RAX, to);
    return_from(l);
    return true;
}

/* ---- Comparisons in host memory ---- */

/* The model's loop would look up each byte in the page table. */
static bool compare_by_words(Lifter *l, const Model *model)
{
    const Value *a = &l->state.variables[RDI];
    const Value *b = &l->state.variables[RSI];
    if (!has_real_address(l, a) || !has_real_address(l, b) || !(needs_mirror(l, a) || needs_mirror(l, b)))
        return false;

    IrNode *first = get(l, RDI);
    IrNode *second = get(l, RSI);
    IrNode *limit = model->traits & HAS_LIMIT ? get(l, RDX) : number(l, UINT64_MAX);
    const Action action = model->traits & BOTH_ARE_STRINGS ? DO_COMPARE_STRINGS : DO_COMPARE_BYTES;
    set(l, RAX, compare_in_host(l, action, first, second, limit));
    return_from(l);
    return true;
}

/* ---- Any model ---- */

static void require_decimal(Lifter *l)
{
    const Value base = value_at(l->state.variables[RDX], 32);
    if (!is_known(&base) || tainted_bits(&base) || base.range.low != 10)
        decline(l, "reads a number in a base other than 10");
}

bool follow_model(Lifter *l)
{
    const Model *model = model_at(l, l->block->begin);
    if (!model)
        return false;
    if (model->model == model_abort) {
        fail_if(l, number(l, 1), DATA_ERROR_ABORT);
        return true;
    }
    if (model->traits & HAS_BASE)
        require_decimal(l);
    if (model->traits & COLLATES)
        l->translation->needs.collates = true;
    if (model->traits & COMPARES && compare_by_words(l, model))
        return true;
    if ((model->model == model_memcpy || model->model == model_memset) && unroll(l, model))
        return true;

    /* Tell the model in %r8 how far a constant string lets it read, and jump to it. */
    uint64_t bound = UINT64_MAX;
    for (size_t k = 0; k < 2; k++)
        if (model->traits >> k & 1)
            bound = smaller(bound, string_bound(l, &l->state.variables[argument_variables[k]]));
    set(l, R8, number(l, bound));
    jump(l, l->block->frame, (uintptr_t)model->model);
    return true;
}
