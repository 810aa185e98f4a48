#include "lib/cuda/launchers/tiles.h"
#include "lib/job/rows.h"

enum {
    THREADS = 256,
    /* What a thread has in flight. */
    THREAD_BYTES = 64,
    MOST_ROUNDS = 4,
    /* Of reduce_columns, that a multiprocessor should hold unless values are wide. */
    COLUMN_BLOCKS = 2,
    COLUMN_THREADS = 512,
    /* The neighbours in memory that its blocks read together. With half as many it takes a tenth longer. */
    COLUMN_BYTES = 256,
    /* Of reduce_few_columns. */
    FEW_COLUMNS_THREADS = 128,
    FEW_COLUMNS_BLOCKS = 8,
    MOST_FEW_COLUMNS = 7,
    MOST_CHUNK_TOTALS_BYTES = 33 << 10,
};

/* A vector of narrow elements, or several of wider ones. */
static size_t chunk_of(const Step *step)
{
    const size_t size = step->reduce_rows.fold.op->type->size;
    return size <= 2 ? VECTOR_BYTES / 2 : size <= VECTOR_BYTES ? 4 : 1;
}

static size_t rounds_of(const Step *step)
{
    return larger(1, smaller(MOST_ROUNDS, THREAD_BYTES / (chunk_of(step) * step->reduce_rows.fold.op->type->size)));
}

/* The fewest that take a row in the rounds that are in flight at once, up to a warp. */
static size_t lanes_of(const Step *step)
{
    const size_t chunks = divide_up(step->reduce_rows.rows.width, chunk_of(step));
    return (size_t)1 << smaller(levels_for(divide_up(chunks, chunks > 8 ? rounds_of(step) : 1)), 5);
}

/* Whether the input is a transposed view whose rows these are. */
static bool are_columns(const Step *step)
{
    const ReduceRowsStep *reduce = &step->reduce_rows;
    return transposed_width(reduce->fold.in) == reduce->rows.width && reduce->fold.op->type->size <= VECTOR_BYTES &&
           step->length > pieces_in_row(reduce->rows);
}

static void plan_columns(Call *call, const Step *step, RowsParameters q, StepPlan *plan)
{
    static const char *const entries[] = {"reduce_columns", NULL};
    const size_t size = step->reduce_rows.fold.op->type->size;
    plan->spec.variant = (Variant){"reduce_columns.cuh",
                                   {{"THREADS", COLUMN_THREADS},
                                    {"BLOCKS", size <= sizeof(float) ? COLUMN_BLOCKS : 1},
                                    {"CHUNK_ITEMS", chunk_of(step)},
                                    {"PIECE", ROW_PIECE}}};
    plan->entries = entries;

    /* Shared memory holds the total of each round. */
    const size_t rounds = divide_up(smaller(q.width, ROW_PIECE), q.lanes * chunk_of(step));
    const size_t most_teams = COLUMN_THREADS / larger(COLUMN_BYTES >> levels_for(larger(size, 4)), 32);
    q.teams = (unsigned)smaller((size_t)1 << levels_for(rounds), most_teams);
    const size_t pieces = COLUMN_THREADS / q.teams;
    const Grid grid = {divide_up(step->length, pieces), COLUMN_THREADS, rounds * pieces * size};
    add_tiled_launch(call, plan, (Launch){0, grid, PARAMETERS(q)});
}

static size_t chunk_totals_bytes(const Step *step)
{
    const size_t rows = step->length / pieces_in_row(step->reduce_rows.rows);
    const size_t chunks = ROW_PIECE / chunk_of(step);
    return rows * (chunks + chunks / 32) * step->reduce_rows.fold.op->type->size;
}

static bool are_few_columns(const Step *step)
{
    const size_t pieces = pieces_in_row(step->reduce_rows.rows);
    return pieces > 1 && step->length / pieces <= MOST_FEW_COLUMNS &&
           chunk_totals_bytes(step) <= MOST_CHUNK_TOTALS_BYTES;
}

static void plan_few_columns(Call *call, const Step *step, RowsParameters q, StepPlan *plan)
{
    static const char *const entries[] = {"reduce_few_columns", NULL};
    plan->spec.variant =
        (Variant){"reduce_few_columns.cuh",
                  {{"THREADS", FEW_COLUMNS_THREADS},
                   {"BLOCKS", step->reduce_rows.fold.op->type->size <= sizeof(Word) ? FEW_COLUMNS_BLOCKS : 1},
                   {"CHUNK_ITEMS", chunk_of(step)},
                   {"PIECE", ROW_PIECE}}};
    plan->entries = entries;
    add_tiled_launch(call, plan,
                     (Launch){0, {q.pieces, FEW_COLUMNS_THREADS, chunk_totals_bytes(step)}, PARAMETERS(q)});
}

static void plan_rows(Call *call, const Step *step, RowsParameters q, StepPlan *plan)
{
    static const char *const entries[] = {"reduce_rows", NULL};
    const bool are_short = q.width <= q.lanes * chunk_of(step);
    plan->spec.variant = (Variant){"reduce_rows.cuh",
                                   {{"THREADS", THREADS},
                                    {"CHUNK_ITEMS", chunk_of(step)},
                                    {"ROUNDS", rounds_of(step)},
                                    {"PIECE", ROW_PIECE},
                                    {"ROWS_ARE_SHORT", are_short}}};
    plan->entries = entries;
    const size_t pieces = THREADS / q.lanes * (are_short ? rounds_of(step) : 1);
    add_tiled_launch(call, plan, (Launch){0, {divide_up(step->length, pieces), THREADS, 0}, PARAMETERS(q)});
}

void plan_reduce_rows(Call *call, const Step *step, StepPlan *plan)
{
    const Rows rows = step->reduce_rows.rows;
    const RowsParameters q = {.tiling.length = step->length,
                              .first = rows.first,
                              .pitch = (Word)rows.pitch,
                              .width = rows.width,
                              .pieces = pieces_in_row(rows),
                              .lanes = (unsigned)lanes_of(step),
                              .has_init = step->reduce_rows.fold.has_init};
    if (!are_columns(step))
        plan_rows(call, step, q, plan);
    else if (are_few_columns(step))
        plan_few_columns(call, step, q, plan);
    else
        plan_columns(call, step, q, plan);
}
