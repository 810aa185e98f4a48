/* An expression of lengths is a tree of nodes of one kind. Each applies an operation to an element `a` of its first
 * child and the one element `b` of its second. One also takes a fixed number, `c`. */
#include "iterators/kinds.h"

enum { FIRST, SECOND };
enum { OPERATION, ERROR_KIND, FIXED_NUMBER };

/* X(name, result, when it is an error) */
// clang-format off
#define LENGTH_OPERATIONS(X) \
    X(PLUS,        a + b,                     false) \
    X(MINUS,       a < b ? 0 : a - b,         false) \
    X(TIMES,       a * b,                     false) \
    X(DIVIDED_UP,  a / b + (a % b != 0),      false) \
    X(MIN,         a < b ? a : b,             false) \
    X(IF_ANY,      b ? a : 0,                 false) \
    X(IF_NONE,     b ? 0 : a,                 false) \
    X(DESCENDING,  b - 1 - a,                 false) \
    X(IN_ROWS,     b ? a / b * c + a % b : 0, false) \
    X(INDEX_BELOW, a < b ? a : ~0ULL,         a >= b) \
    X(AT_MOST,     a <= b,                    a > b) \
    X(EQUAL,       a == b,                    a != b)
// clang-format on

#define OPERATION_ENUMERATOR(name, result, is_error) LENGTH_##name,
typedef enum { LENGTH_OPERATIONS(OPERATION_ENUMERATOR) } LengthOperation;

static const IterKind length_kind, map_kind;

static Iter *node_of(Call *call, const IterKind *kind, LengthOperation operation, Iter *a, Iter *b)
{
    Iter *it = iter_new(call, kind, number_type(RJ_U64), (Iter *[]){a, b}, 2);
    if (!it)
        return NULL;
    set_length(it, length_in(a));
    it->words[OPERATION] = operation;
    return it;
}

Iter *length_number(Call *call, Length length)
{
    return length.exact ? length.exact : size_constant(call, length.most);
}

static Iter *expression(Call *call, LengthOperation operation, Length a, Length b)
{
    Iter *first = first_of(call, length_number(call, a));
    return node_of(call, &length_kind, operation, first, length_number(call, b));
}

static bool are_same(Call *call, Length a, Length b)
{
    return !call_failed(call) && a.exact && b.exact && same_elements(call, a.exact, b.exact);
}

/* ---- Counts ---- */

/* The same count in several arguments becomes one, so that their lengths are seen to be equal. */
Length counted_length(Call *call, Iter *given)
{
    given = first_of(call, given);
    if (call_failed(call))
        return fixed_length(0);
    for (const Count *count = call->counts; count; count = count->older)
        if (same_elements(call, count->given, given))
            return (Length){SIZE_MAX, count->number};

    const Count count = {given, converted(call, without_wide_integers(call, given), number_type(RJ_U64)),
                         call->counts};
    Count *kept = call_copy(call, &count, sizeof count);
    if (kept)
        call->counts = kept;
    return (Length){SIZE_MAX, count.number};
}

/* ---- Arithmetic ---- */

static Length computed(Call *call, size_t most, LengthOperation operation, Length a, Length b)
{
    if (!most || (!a.exact && !b.exact))
        return fixed_length(most);
    return (Length){most, expression(call, operation, a, b)};
}

Length length_plus(Call *call, Length a, Length b)
{
    return computed(call, saturating_add(a.most, b.most), LENGTH_PLUS, a, b);
}

Length length_minus(Call *call, Length a, Length b)
{
    const size_t least_taken = b.exact ? 0 : smaller(a.most, b.most);
    return b.most ? computed(call, a.most - least_taken, LENGTH_MINUS, a, b) : a;
}

Length length_times(Call *call, Length a, size_t factor)
{
    return factor == 1 ? a
                       : computed(call, saturating_multiply(a.most, factor), LENGTH_TIMES, a, fixed_length(factor));
}

Length length_divided_up(Call *call, Length a, size_t divisor)
{
    return computed(call, divide_up(a.most, divisor), LENGTH_DIVIDED_UP, a, fixed_length(divisor));
}

Length length_min(Call *call, Length a, Length b)
{
    const size_t most = smaller(a.most, b.most);
    if (!a.exact && a.most >= b.most)
        return b;
    if (!b.exact && b.most >= a.most)
        return a;
    return are_same(call, a, b) ? (Length){most, a.exact} : computed(call, most, LENGTH_MIN, a, b);
}

Length length_if_any(Call *call, Length a, Length other)
{
    if (!other.exact)
        return other.most ? a : fixed_length(0);
    return computed(call, a.most, LENGTH_IF_ANY, a, other);
}

Length length_if_none(Call *call, Length a, Length other)
{
    if (!other.exact)
        return other.most ? fixed_length(0) : a;
    return computed(call, a.most, LENGTH_IF_NONE, a, other);
}

/* ---- Conditions ---- */

static Iter *with_error(Iter *it, DataErrorKind error, const char *argument)
{
    if (!it)
        return NULL;
    it->words[ERROR_KIND] = error;
    if (argument)
        it->argument = argument;
    return it;
}

Iter *both_hold(Call *call, Iter *first, Iter *second)
{
    if (!first || !second)
        return first ? first : second;
    return node_of(call, &length_kind, LENGTH_MIN, first, second);
}

/* The job's conditions are a chain, which grows at its root. */
static bool is_required(Call *call, const Iter *condition)
{
    const Iter *chain = call->condition;
    for (; chain && chain->words[OPERATION] == LENGTH_MIN; chain = chain->children[FIRST])
        if (same_elements(call, chain->children[SECOND], condition))
            return true;
    return chain && same_elements(call, chain, condition);
}

void require_condition(Call *call, Iter *condition)
{
    if (condition && !call_failed(call) && !is_required(call, condition))
        call->condition = both_hold(call, call->condition, condition);
}

bool require_at_most(Call *call, Length a, Length b, DataErrorKind error, const char *argument)
{
    if (!a.exact && a.most > b.most)
        return false;
    const bool is_sure = !a.most || (!b.exact && a.most <= b.most) || are_same(call, a, b);
    if (!is_sure)
        require_condition(call, with_error(expression(call, LENGTH_AT_MOST, a, b), error, argument));
    return true;
}

Iter *lengths_equal(Call *call, Length a, Length b, const char *argument)
{
    if ((!a.exact && !b.exact) || are_same(call, a, b))
        return NULL;
    return with_error(expression(call, LENGTH_EQUAL, a, b), DATA_ERROR_UNEQUAL_LENGTHS, argument);
}

bool require_equal(Call *call, Length a, Length b, const char *argument)
{
    if ((!a.exact && a.most > b.most) || (!b.exact && b.most > a.most))
        return false;
    require_condition(call, lengths_equal(call, a, b, argument));
    return true;
}

/* ---- Indices ---- */

Iter *indices_below(Call *call, Iter *map, Length length)
{
    Iter *it = node_of(call, &length_kind, LENGTH_INDEX_BELOW, map, length_number(call, length));
    return with_error(it, DATA_ERROR_INDEX, NULL);
}

Iter *descending_indices(Call *call, Length length)
{
    Iter *ascending = indices(call, length);
    return node_of(call, &map_kind, LENGTH_DESCENDING, ascending, length_number(call, length));
}

Iter *indices_in_rows(Call *call, Length width, size_t rows)
{
    Iter *numbers = indices(call, length_times(call, width, rows));
    Iter *map = node_of(call, &map_kind, LENGTH_IN_ROWS, numbers, length_number(call, width));
    if (map)
        map->words[FIXED_NUMBER] = width.most;
    return map;
}

/* ---- On the CPU ---- */

static uint64_t operate(const Iter *it, uint64_t a, uint64_t b, DataError *error)
{
#define OPERATION_CASE(name, result, is_error) \
    case LENGTH_##name: \
        if (is_error) \
            data_error_note(error, (DataErrorKind)it->words[ERROR_KIND], it->argument, a, b); \
        return (result);
    const uint64_t c = it->words[FIXED_NUMBER];
    switch ((LengthOperation)it->words[OPERATION]) {
        LENGTH_OPERATIONS(OPERATION_CASE)
    }
    return 0;
}

uint64_t read_number(const Iter *it, Batch *batch)
{
    return *(const uint64_t *)(const void *)column_at(iter_read(it, batch, (Positions){.count = 1}), 0);
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    const Column firsts = iter_read(it->children[FIRST], batch, at);
    const uint64_t b = read_number(it->children[SECOND], batch);
    uint64_t *results = batch_take(batch, at.count, it->type);
    for (size_t i = 0; i < at.count; i++)
        results[i] = operate(it, *(const uint64_t *)(const void *)column_at(firsts, i), b, &batch->error);
    return dense_column(results, it->type);
}

uint64_t read_length(Call *call, const Iter *exact, char *const *bases, DataError *error)
{
    Footprint footprint = {0};
    iter_footprint(exact, &footprint);
    const ArenaMark mark = call->arena->top;
    Batch batch = {.free = call_take(call, footprint.fixed + footprint.per_item), .bases = bases, .error = *error};
    if (!batch.free)
        return 0;
    const uint64_t length = read_number(exact, &batch);
    *error = batch.error;
    arena_rewind(call->arena, mark);
    return length;
}

/* ---- On the GPU ---- */

static void pack(const Iter *it, Packing *packing)
{
    pack_key(packing, it->words[ERROR_KIND] << 8 | it->words[OPERATION]);
    if (it->words[ERROR_KIND])
        pack_argument(packing, (uintptr_t)it->argument);
    if (it->words[OPERATION] == LENGTH_IN_ROWS)
        pack_argument(packing, it->words[FIXED_NUMBER]);
}

static void text(const Iter *it, bool writes, Text *out)
{
#define OPERATION_TEXT(name, result, is_error) [LENGTH_##name] = {#result, #is_error},
    static const char *const texts[][2] = {LENGTH_OPERATIONS(OPERATION_TEXT)};
    const char *const *operation = texts[it->words[OPERATION]];
    (void)writes;
    if (it->words[OPERATION] == LENGTH_IN_ROWS)
        text_add(out, "const u64 c = p.word[WORD];\n");
    text_add(out, "Child0::read<WIDE>(p, i, x); const u64 b = get<Child1>(p, 0);\n"
                  "EACH(k, N) { const u64 a = x[k];\n");
    if (it->words[ERROR_KIND])
        text_print(out, "if (%s) report_error(p.header, %u, p.word[WORD], a, b);\n", operation[1],
                   (unsigned)it->words[ERROR_KIND]);
    text_print(out, "x[k] = %s; }", operation[0]);
}

static const IterKind length_kind = {
    "a length", NODE_LENGTH, .elsewhere = 1 << SECOND, .only_read = ~0U, .read = read, .pack = pack, .text = text};
static const IterKind map_kind = {"a map of indices", NODE_LENGTH,        .elsewhere = 1 << SECOND,
                                  .only_read = ~0U,   .one_to_one = true, .read = read,
                                  .pack = pack,       .text = text};
