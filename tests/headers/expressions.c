/* Every public macro that is an expression, in code that is C, C++ and CUDA at once and must mean the same
 * in each. */
#include <ramjet/ramjet.h>
#include <stdio.h>
#include <string.h>

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__)
#define HOLDS(array, T, ...) \
    do { \
        const T want[] = {__VA_ARGS__}; \
        check(same_bytes(array, want, sizeof want), #array " holds " #__VA_ARGS__); \
    } while (0)

typedef enum { RED, GREEN } colour;
typedef struct {
    int key;
    float weight;
} item;

static int faults;

static void check(bool holds, const char *claim)
{
    if (holds)
        return;
    fprintf(stderr, "false: %s\n%s\n", claim, rj_error_message(rj_default()));
    faults++;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

__extension__ typedef float _Complex complex_float;
__extension__ typedef unsigned __int128 wide;

static bool is(rj_type type, rj_kind kind, size_t size, size_t alignment)
{
    return type.kind == kind && type.size == size && type.alignment == alignment;
}

static void types(void)
{
    const volatile short qualified = 0;
    const item items[2] = {{1, 2}, {3, 4}};
    CHECK(rj_type_of(void).kind == RJ_VOID);
    CHECK(is(rj_type_of(bool), RJ_BOOL, 1, 1));
    CHECK(is(rj_type_of(char), CHAR_MIN < 0 ? RJ_I8 : RJ_U8, 1, 1));
    CHECK(is(rj_type_of(int8_t), RJ_I8, 1, 1) && is(rj_type_of(uint8_t), RJ_U8, 1, 1));
    CHECK(is(rj_type_of(qualified), RJ_I16, 2, 2) && is(rj_type_of(uint16_t), RJ_U16, 2, 2));
    CHECK(is(rj_type_of(1), RJ_I32, 4, 4) && is(rj_type_of(1U), RJ_U32, 4, 4));
    CHECK(is(rj_type_of(long), RJ_I64, 8, 8) && is(rj_type_of(unsigned long long), RJ_U64, 8, 8));
    CHECK(is(rj_type_of(items->weight), RJ_F32, 4, 4) && is(rj_type_of(0.5), RJ_F64, 8, 8));
    CHECK(is(rj_type_of(wchar_t), WCHAR_MIN < 0 ? RJ_I32 : RJ_U32, 4, 4));
    CHECK(is(rj_type_of(colour), RJ_U32, 4, 4));
    CHECK(is(rj_type_of(rj_float16), RJ_F16, 2, 2) && is(rj_type_of(const rj_bfloat16), RJ_BF16, 2, 2));
    CHECK(is(rj_type_of(complex_float), RJ_COMPLEX_F32, 8, 4) && is(rj_type_of(wide), RJ_U128, 16, 16));
    CHECK(is(rj_type_of(item), RJ_BYTES, 8, 4) && is(rj_type_of(items), RJ_BYTES, 16, 4));
    CHECK(is(rj_type_of(item *), RJ_BYTES, 8, 8) && is(rj_type_of(long double), RJ_BYTES, 16, 16));
}

static void arrays(rj_context *rj)
{
    item items[] = {{3, 30}, {1, 10}, {2, 20}};
    const item *fixed = items;
    const int constants[3] = {0, 0, 0};
    float sum;
    CHECK(!rj_sort(rj, rj_zip(rj_field(items, key, 3), rj_field(items, weight, 3)), rj_less));
    HOLDS(items, item, {1, 10}, {2, 20}, {3, 30});
    CHECK(!rj_reduce(rj, rj_field(fixed, weight, 3), rj_constant(0.5), rj_plus, rj_scalar(&sum)));
    HOLDS(&sum, float, 60.5F);
    CHECK(rj_fill(rj, rj_array(constants, 3), rj_constant(1)) == RJ_ERROR_ARGUMENT);
    CHECK(rj_fill(rj, rj_field(fixed, key, 3), rj_constant(1)) == RJ_ERROR_ARGUMENT);

    double *room = rj_new(rj, double, 3);
    double copy[3];
    CHECK(!rj_copy(rj, rj_counting(0.5), rj_array(room, 3)) && !rj_copy(rj, rj_array(room, 3), rj_array(copy, 3)));
    HOLDS(copy, double, 0.5, 1.5, 2.5);
    double *pinned = rj_new_pinned(rj, double, 3);
    CHECK(!rj_copy(rj, rj_array(room, 3), rj_array(pinned, 3)));
    HOLDS(pinned, double, 0.5, 1.5, 2.5);
    rj_free(rj, room);
    rj_free(rj, pinned);
}

static int next(int *counter)
{
    return ++*counter;
}

static void values(rj_context *rj)
{
    item model = {7, 8};
    item items[2];
    rj_iter kept = rj_constant(model);
    model.key = 0;
    CHECK(rj_length(kept) == RJ_UNBOUNDED && !rj_fill(rj, rj_array(items, 2), kept));
    HOLDS(items, item, {7, 8}, {7, 8});

    int calls = 0;
    int *cursor = &items[0].key;
    rj_iter once = rj_zip(rj_zip(rj_constant(next(&calls))), rj_array(cursor++, 1));
    CHECK(rj_length(once) == 1 && calls == 1 && cursor == &items[0].key + 1);
}

static bool odd(int x)
{
    return x % 2 != 0;
}

static double mean(float a, float b)
{
    return (double)(a + b) / 2;
}

static int typed_ascending(const int *a, const int *b)
{
    return *a - *b;
}

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

static int by_remainder(const void *a, const void *b, void *divisor)
{
    return *(const int *)a % *(int *)divisor - *(const int *)b % *(int *)divisor;
}

static int mixed(int a, short b)
{
    return a + b;
}

static void functions(rj_context *rj)
{
    int x[] = {4, 9, 2, 7};
    int divisor = 3;
    int extremes[2];
    double means[4];
    size_t count;
    rj_iter it = rj_array(x, 4);
    rj_iter pair = rj_zip(rj_scalar(extremes), rj_scalar(extremes + 1));
    CHECK(!rj_count_if(rj, it, rj_fn(odd), &count) && count == 2);
    CHECK(!rj_count_if(rj, it, rj_bind(rj_greater, rj_constant(3)), &count) && count == 3);
    CHECK(!rj_transform(rj, rj_zip(it, rj_constant(1)), rj_array(means, 4), rj_fn(mean)));
    HOLDS(means, double, 2.5, 5, 1.5, 4);
    CHECK(!rj_reduce_nonempty(rj, rj_zip(it, it), rj_members(rj_fn(rj_min_i32), rj_max), pair));
    HOLDS(extremes, int, 2, 9);
    CHECK(!rj_sort(rj, it, rj_fn(typed_ascending)));
    CHECK(!rj_sort(rj, it, rj_fn(descending)));
    HOLDS(x, int, 9, 7, 4, 2);
    CHECK(!rj_sort(rj, rj_reversed(it), rj_bind(rj_fn(by_remainder), rj_scalar(&divisor))));
    HOLDS(x, int, 2, 7, 4, 9);
    CHECK(rj_transform(rj, rj_zip(it, it), it, rj_fn(mixed)) != RJ_OK);
}

static void other_names(rj_context *rj)
{
    int x[] = {4, 3, 2, 1};
    int y[] = {1, 2, 3, 4};
    int odds[2];
    int evens[2];
    rj_iter it = rj_array(x, 4);
    CHECK(!rj_stable_sort(rj, it, rj_less) && !rj_stable_partition(rj, it, rj_fn(odd), NULL));
    CHECK(!rj_stable_sort_by_key(rj, it, rj_array(y, 4), rj_less));
    CHECK(!rj_stable_partition_copy(rj, rj_array(y, 4), rj_array(odds, 2), rj_array(evens, 2), rj_fn(odd), NULL));
    HOLDS(y, int, 1, 3, 2, 4);
    HOLDS(evens, int, 2, 4);
}

static void exact_sums(rj_context *rj)
{
    const double terms[] = {1e300, 0.5, -1e300};
    rj_exact_sum total;
    float sum[1];
    CHECK(!rj_reduce_nonempty(rj, rj_array(terms, 3), rj_exact_plus, rj_scalar(&total)));
    CHECK(!rj_reduce_nonempty(rj, rj_scalar(&total), rj_exact_plus, rj_scalar(sum)));
    HOLDS(sum, float, 0.5F);
}

static void builtins(rj_context *rj)
{
    const rj_functor binary[] = {
        rj_plus,          rj_minus,       rj_multiplies,   rj_divides, rj_modulus,    rj_min,
        rj_max,           rj_equal_to,    rj_not_equal_to, rj_less,    rj_less_equal, rj_greater,
        rj_greater_equal, rj_logical_and, rj_logical_or,   rj_bit_and, rj_bit_or,     rj_bit_xor,
    };
    const rj_functor unary[] = {rj_negate, rj_abs, rj_square, rj_identity, rj_nonzero, rj_logical_not};
    int of_two[18];
    int of_one[6];
    for (int i = 0; i < 18; i++)
        CHECK(!rj_transform(rj, rj_zip(rj_constant(14), rj_constant(3)), rj_scalar(of_two + i), binary[i]));
    for (int i = 0; i < 6; i++)
        CHECK(!rj_transform(rj, rj_constant(-3), rj_scalar(of_one + i), unary[i]));
    HOLDS(of_two, int, 17, 11, 42, 4, 2, 3, 14, 0, 1, 0, 0, 1, 1, 1, 1, 2, 15, 13);
    HOLDS(of_one, int, 3, 3, 9, -3, 1, 0);
}

int main(void)
{
    types();
    arrays(rj_default());
    values(rj_default());
    functions(rj_default());
    other_names(rj_default());
    builtins(rj_default());
    exact_sums(rj_default());
    return faults;
}
