/* Short rows are read several to a batch. A longer one, or a piece of it, is folded by itself. */
#include "lib/cpu/fold.h"
#include "lib/job/rows.h"

/* A task has about this many elements. */
enum { TASK_ELEMENTS = 1 << 15 };
/* In a transposed view it has at least this many pieces, which fill their cache lines. */
enum { CROSSED_PIECES = 32 };

typedef struct {
    Operator op;
    Total init;
    size_t at_once;   /* Rows in a batch, or 0 if one does not fit. */
    size_t task_size; /* Pieces in a task. */
    /* The number of rows of a transposed view, or else 0. Its pieces are taken across the rows, since those of
     * neighbouring rows share their cache lines. */
    size_t crossed_rows;
} Reduction;

static size_t piece_length(const Step *step)
{
    return smaller(step->reduce_rows.rows.width, ROW_PIECE);
}

void cpu_plan_reduce_rows(const Step *step, TeamPlan *plan)
{
    operator_footprint(step->reduce_rows.fold.op, &plan->footprint);
    footprint_add(&plan->footprint, step->reduce_rows.fold.op->type, 4);
    plan_batches(plan, saturating_multiply(step->length, piece_length(step)), SHORT_BATCH);
}

static size_t start_of_row(Rows rows, size_t row)
{
    return rows.first + row * (size_t)rows.pitch;
}

static Positions positions_of(Batch *batch, Rows rows, size_t first, size_t count)
{
    if (count == 1 || rows.pitch == (ptrdiff_t)rows.width)
        return (Positions){start_of_row(rows, first), count * rows.width, NULL};
    size_t *list = batch_take(batch, count * rows.width, number_type(RJ_U64));
    for (size_t r = 0; r < count; r++)
        for (size_t i = 0; i < rows.width; i++)
            list[r * rows.width + i] = start_of_row(rows, first + r) + i;
    return (Positions){0, count * rows.width, list};
}

static void write_totals(const Reduction *reduction, const Step *step, Batch *batch, Positions at,
                         const char *totals)
{
    Column results = dense_column(totals, reduction->op.type);
    if (reduction->init.held)
        results = evaluate(step->reduce_rows.fold.op, batch, at.count,
                           (Column[]){{.at = reduction->init.value}, results});
    iter_write(step->reduce_rows.out, batch, at, results);
}

static void reduce_short_rows(const Reduction *reduction, Worker *worker, size_t first, size_t count)
{
    const Step *step = worker->team->step;
    Batch *batch = fresh_batch(worker);
    size_t *edges = batch_take(batch, count + 1, number_type(RJ_U64));
    for (size_t r = 0; r <= count; r++)
        edges[r] = r * step->reduce_rows.rows.width;
    const Column values =
        iter_read(step->reduce_rows.fold.in, batch, positions_of(batch, step->reduce_rows.rows, first, count));
    const char *totals = fold_runs(&reduction->op, batch, values, (Runs){count, edges, edges + 1, false});
    write_totals(reduction, step, batch, (Positions){first, count, NULL}, totals);
}

static void reduce_piece(const Reduction *reduction, Worker *worker, size_t piece)
{
    const Step *step = worker->team->step;
    const size_t pieces = pieces_in_row(step->reduce_rows.rows);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a row that has this piece is not empty.
    const size_t row = start_of_row(step->reduce_rows.rows, piece / pieces);
    const size_t begin = row + piece % pieces * ROW_PIECE;
    Total total;
    Batch *batch = fresh_batch(worker);
    fold_input(&total, &reduction->op, worker, step->reduce_rows.fold.in, begin,
               smaller(begin + ROW_PIECE, row + step->reduce_rows.rows.width));
    write_totals(reduction, step, batch, (Positions){piece, 1, NULL}, total.value);
}

static void run_task(Worker *worker, size_t number, void *state)
{
    const Reduction *reduction = state;
    const size_t rows = reduction->crossed_rows;
    const size_t pieces = pieces_in_row(worker->team->step->reduce_rows.rows);
    const size_t begin = number * reduction->task_size;
    const size_t end = smaller(begin + reduction->task_size, worker->team->step->length);
    for (size_t first = begin; first < end; first += larger(reduction->at_once, 1)) {
        if (reduction->at_once)
            reduce_short_rows(reduction, worker, first, smaller(reduction->at_once, end - first));
        else if (rows)
            reduce_piece(reduction, worker, first % rows * pieces + first / rows);
        else
            reduce_piece(reduction, worker, first);
    }
}

void cpu_run_reduce_rows(const Step *step, Team *team)
{
    Reduction reduction;
    operator_prepare(&reduction.op, step->reduce_rows.fold.op);
    total_set(&reduction.init, &reduction.op, read_init(&step->reduce_rows.fold, fresh_batch(team->workers)));
    reduction.at_once =
        step->reduce_rows.rows.width <= ROW_PIECE ? team->batch_length / step->reduce_rows.rows.width : 0;
    reduction.task_size = TASK_ELEMENTS / piece_length(step);
    reduction.crossed_rows = 0;
    if (!reduction.at_once && transposed_width(step->reduce_rows.fold.in)) {
        reduction.crossed_rows = step->length / pieces_in_row(step->reduce_rows.rows);
        reduction.task_size = larger(reduction.task_size, CROSSED_PIECES);
    }
    team_run(team, divide_up(step->length, reduction.task_size), run_task, &reduction);
}
