/* The tiles of kernels/transpose.cuh. */
#include "lib/cuda/launchers/copy.h"

enum {
    THREADS = 256,
    BLOCKS = 4,
    /* What a thread has in flight. */
    THREAD_BYTES = 64,
    /* A tile's columns are this long, unless the matrix is lower. */
    MOST_HEIGHT = 64,
    /* A larger element fills a sector by itself, and a narrower matrix's columns are few enough streams. */
    WIDEST_ELEMENT = 16,
    LEAST_WIDTH = 8,
};

bool suits_transpose(const Step *step)
{
    const size_t size = step->copy.in->type->size;
    const size_t in_width = transposed_width(step->copy.in);
    const size_t out_width = transposed_width(step->copy.out);
    const size_t width = in_width + out_width;
    if (step->copy.mask || step->exact_length || !size || size > WIDEST_ELEMENT || (in_width && out_width))
        return false;
    return width >= LEAST_WIDTH && step->length % width == 0 && step->length > width;
}

void plan_transpose(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"transpose", NULL};
    const size_t size = step->copy.in->type->size;
    const size_t in_width = transposed_width(step->copy.in);
    const size_t width = in_width ? in_width : transposed_width(step->copy.out);

    /* The tile is about square, but no more than twice as high or as wide as the matrix. It takes a low one's
     * columns whole. */
    const size_t height = larger(step->length / width, 1);
    const size_t most_items = (size_t)THREAD_BYTES >> levels_for(larger(size, 4));
    const bool is_low = height <= most_items;
    const size_t items = is_low ? most_items / height * height : most_items;
    const size_t tile = THREADS * items;
    const size_t square = larger(size > 4 ? MOST_HEIGHT / 2 : MOST_HEIGHT, tile >> levels_for(width));
    const size_t tile_height = is_low ? height : smaller(square, (size_t)1 << levels_for(height));
    plan->spec.variant = (Variant){"transpose.cuh",
                                   {{"THREADS", THREADS},
                                    {"BLOCKS", BLOCKS},
                                    {"ITEMS", items},
                                    {"HEIGHT", tile_height},
                                    {"READS_COLUMNS", in_width != 0}}};
    plan->entries = entries;

    const size_t tile_width = larger(tile / tile_height, 1);
    const size_t tiles_down = divide_up(height, tile_height);
    const size_t tiles_right = divide_up(width, tile_width);
    const TransposeParameters q = {width, height, (unsigned)(height < width ? tiles_down : tiles_right)};
    add_launch(call, plan,
               (Launch){0, {tiles_down * tiles_right, THREADS, (tile + tile_height) * size}, PARAMETERS(q)});
}
