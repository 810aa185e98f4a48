/* Transposed views, which have kernels of their own: copies from and to them, and reductions of their rows. */
#include "tests/harness/operators.h"

#include "tests/harness/harness.h"

/* Of `rows` rows in memory, each of `columns` elements, and `pitch` apart. */
#define TRANSPOSED(p, rows, columns, pitch) \
    rj_pitched(rj_strided(rj_array(p, ((rows)-1) * (pitch) + 1), pitch), columns, sizeof *(p))

/* Whole tiles, ragged edges, and matrices far lower or narrower than a tile. */
static const size_t shapes[][2] = {{128, 192}, {301, 70}, {65, 333}, {5000, 3}, {3, 5000}, {9, 700}};

TEST(a_copy_from_a_transposed_view_transposes)
{
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const size_t rows = shapes[s][0];
        const size_t columns = shapes[s][1];
        const size_t pitch = columns + s % 2 * 5;
        const uint32_t *matrix = random_array(uint32_t, rows * pitch);
        uint32_t *want = host_array(uint32_t, rows * columns);
        for (size_t i = 0; i < rows * columns; i++)
            want[i] = matrix[i % rows * pitch + i / rows];

        const uint32_t *in = placed(matrix, rows * pitch);
        uint32_t *out = blank(uint32_t, rows * columns);
        assert_ok(rj_copy(rj, TRANSPOSED(in, rows, columns, pitch), rj_array(out, rows * columns)));
        assert_items(out, want, rows * columns);
    }
}

SLOW_TEST(a_transform_into_a_transposed_view_leaves_the_padding)
{
    enum { ROWS = 301, COLUMNS = 70, PITCH = 75, N = ROWS * COLUMNS };
    const int32_t *items = random_integers(N, 1000);
    double *out = blank(double, ROWS *PITCH);
    double *want = fetched(out, ROWS * PITCH);
    for (size_t i = 0; i < N; i++)
        want[i % ROWS * PITCH + i / ROWS] = -items[i];
    assert_ok(rj_transform(rj, input(items, N), TRANSPOSED(out, ROWS, COLUMNS, PITCH), rj_negate));
    assert_items(out, want, ROWS * PITCH);
}

SLOW_TEST(a_batch_of_matrices_is_transposed_in_place)
{
    enum { BATCH = 3, ROWS = 270, COLUMNS = 50, EACH = ROWS * COLUMNS, N = BATCH * EACH };
    const uint16_t *items = random_array(uint16_t, N);
    uint16_t *want = host_array(uint16_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = items[i / EACH * EACH + i % ROWS * COLUMNS + i % EACH / ROWS];
    uint16_t *data = placed(items, N);
    const rj_iter all = rj_pitched(TRANSPOSED(data, ROWS, COLUMNS, COLUMNS), BATCH, EACH * sizeof *data);
    assert_ok(rj_copy(rj, all, rj_array(data, N)));
    assert_items(data, want, N);
}

/* At the edges of a chunk, a group of chunks, a round and a piece. */
static const size_t heights[] = {2, 5, 16, 17, 33, 49, 113, 128, 129, 513, 777, 4096, 4097, 8190, 9001, 9002};

/* Several pieces of a few columns have a kernel of their own, and the last height has too many for it. */
static size_t columns_of(size_t rows)
{
    return rows == heights[COUNT(heights) - 1] ? 9 : 3 + 9000 / rows;
}

TEST(a_reduce_of_columns_keeps_its_operands_in_order_at_every_height)
{
    for (size_t h = 0; h < COUNT(heights); h++) {
        const size_t rows = heights[h];
        const size_t columns = columns_of(rows);
        const uint32_t *matrix = random_array(uint32_t, rows * columns);
        uint32_t *want = host_array(uint32_t, columns);
        for (size_t i = 0; i < rows * columns; i++)
            want[i % columns] = compose32(i < columns ? 77 : want[i % columns], matrix[i]);

        const uint32_t *in = placed(matrix, rows * columns);
        uint32_t *out = blank(uint32_t, columns);
        assert_ok(rj_segmented_reduce(rj, rj_rows(columns, rows), TRANSPOSED(in, rows, columns, columns),
                                      rj_array(out, columns), rj_constant(77U), rj_fn(compose32)));
        assert_items(out, want, columns);
    }
}

SLOW_TEST(the_float_sum_of_a_column_has_the_bits_of_the_same_numbers_in_a_row)
{
    for (size_t h = 0; h < COUNT(heights); h++) {
        const size_t rows = heights[h];
        const size_t columns = columns_of(rows);
        const size_t n = rows * columns;
        const float *matrix = random_floats(n);
        float *flipped = host_array(float, n);
        for (size_t i = 0; i < n; i++)
            flipped[i] = matrix[i % rows * columns + i / rows];

        const float *in = placed(matrix, n);
        float *sums = blank(float, 2 * columns);
        assert_ok(rj_segmented_reduce(rj, rj_rows(columns, rows), TRANSPOSED(in, rows, columns, columns),
                                      rj_array(sums, columns), rj_constant(0), rj_plus));
        assert_ok(rj_segmented_reduce(rj, rj_rows(columns, rows), input(flipped, n),
                                      rj_array(sums + columns, columns), rj_constant(0), rj_plus));
        assert_items(sums, fetched(sums + columns, columns), columns);
    }
}

/* A kernel divides numbers below 2^31 by multiplying, and others as they are. These rows all lie in one place. */
SLOW_TEST(a_pitched_view_finds_its_elements_on_both_sides_of_2_to_the_31)
{
    enum { N = 3000 };
    static const size_t widths[] = {1, 7, 1024, 1025};
    static const size_t firsts[] = {((size_t)1 << 31) - N, ((size_t)1 << 31) - N / 2, (size_t)1 << 40};
    for (size_t w = 0; w < COUNT(widths); w++) {
        const uint32_t *row = random_array(uint32_t, widths[w]);
        const rj_iter rows = rj_pitched(input(row, widths[w]), (size_t)1 << 41, 0);
        for (size_t f = 0; f < COUNT(firsts); f++) {
            uint32_t *want = host_array(uint32_t, N);
            for (size_t i = 0; i < N; i++)
                want[i] = row[(firsts[f] + i) % widths[w]];
            uint32_t *out = blank(uint32_t, N);
            assert_ok(rj_copy(rj, rj_sliced(rows, firsts[f], N), rj_array(out, N)));
            assert_items(out, want, N);
        }
    }
}
