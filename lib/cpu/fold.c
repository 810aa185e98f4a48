#include "lib/cpu/fold.h"

#include "lib/cpu/run_loops.h"
#include "lib/cpu/serial_fold.h"

enum {
    /* After so many, what is left of a run costs little by any method. */
    HALVINGS = 6,
    /* So many are combined one at a time sooner than the levels of their tree are evaluated. */
    FEW_ELEMENTS = 32,
};

/* ---- Finding loops ---- */

/* Whether it is the formula's argument `index` or, unless `member` is SIZE_MAX, that member of it. */
static bool is_argument(const Term *term, size_t index, size_t member)
{
    if (term->kind == TERM_COPY)
        return is_argument(term->operands[0], index, member);
    if (member == SIZE_MAX)
        return term->kind == TERM_ARGUMENT && term->index == index;
    return term->kind == TERM_MEMBER && term->index == member && is_argument(term->operands[0], index, SIZE_MAX);
}

static rj_fold loop_of(const Term *term, size_t member)
{
    if (term->count != 2 || !is_argument(term->operands[0], 0, member) ||
        !is_argument(term->operands[1], 1, member))
        return NULL;
    if (term->kind == TERM_OPERATION)
        return operation_fold(term->operation, term->type);
    if (term->kind != TERM_CALL)
        return NULL;
    /* A function's loop cannot hand an operand to a `void *`. */
    const rj_definition *definition = &term->function->definition;
    const bool typed =
        definition->parameters[0].type.kind != RJ_VOID && definition->parameters[1].type.kind != RJ_VOID;
    return typed ? definition->fold : NULL;
}

void operator_prepare(Operator *op, const Formula *formula)
{
    const Term *result = formula_result(formula);
    const bool zipped = result->kind == TERM_ZIP;
    op->formula = formula;
    op->type = formula->type;
    op->serial = NULL;
    op->loop_count = zipped ? result->count : 1;
    for (size_t k = 0; k < op->loop_count; k++) {
        op->loops[k] = zipped ? loop_of(result->operands[k], k) : loop_of(result, SIZE_MAX);
        if (!op->loops[k])
            op->loop_count = 0;
    }
}

static bool has_one_loop(const Operator *op)
{
    return op->loop_count && !is_zip(op->type);
}

const Operator *operator_new(Call *call, const Formula *formula)
{
    Operator *op = call_take(call, sizeof *op);
    if (!op)
        return NULL;
    operator_prepare(op, formula);
    if (!has_one_loop(op))
        op->serial = serial_fold_new(call, formula);
    return op;
}

/* Each member of a zip may have arrays and a table of its own. */
static void add_members(const Type *type, Footprint *footprint)
{
    for (size_t k = 0; k < type->count; k++) {
        footprint->fixed += 6 * (64 + type->alignment + sizeof(Column));
        add_members(type->members[k], footprint);
    }
}

void operator_footprint(const Formula *formula, Footprint *footprint)
{
    footprint_add(footprint, formula->type, 7);
    add_members(formula->type, footprint);
    Operator op;
    operator_prepare(&op, formula);
    if (op.loop_count)
        return;
    /* Halvings keep their memory. Together they have fewer elements than the batch, but each has its own tables. */
    Footprint halving = {0};
    formula_footprint(formula, &halving);
    footprint_add(&halving, formula->type, 3);
    add_members(formula->type, &halving);
    footprint->fixed += HALVINGS * halving.fixed;
}

/* ---- With a loop: one call a run ---- */

static DenseRun run_of(rj_fold loop, const char *in, size_t size, Runs runs, size_t r)
{
    return (DenseRun){loop, in + runs.begins[r] * size, runs.ends[r] - runs.begins[r], size};
}

static inline char *fold_by_loop(rj_fold loop, Batch *batch, Column values, const Type *type, Runs runs)
{
    const size_t size = type->size;
    const char *in = column_dense(batch, values, type, runs.ends[runs.count - 1]);
    char *totals = batch_take(batch, runs.count, type);
    for (size_t r = 0; r < runs.count; r++)
        fold_run(run_of(loop, in, size, runs, r), totals + r * size);
    return totals;
}

static Column scan_by_loop(rj_fold loop, Batch *batch, Column values, const Type *type, Runs runs, Seeds seeds,
                           char *out)
{
    const size_t size = type->size;
    const size_t count = runs.ends[runs.count - 1];
    const char *in = column_dense(batch, values, type, count);
    char *total = batch_take(batch, 1, type);
    if (!out || (seeds.exclusive && out == in))
        out = batch_take(batch, count, type);
    for (size_t r = 0; r < runs.count; r++)
        scan_run(run_of(loop, in, size, runs, r), r ? seeds.others : seeds.first, seeds.exclusive,
                 out + runs.begins[r] * size, total);
    return dense_column(out, type);
}

static const char *member_of(const char *value, const Type *zip, size_t index)
{
    return value ? value + zip->offsets[index] : NULL;
}

static Column scan_members(const Operator *op, Batch *batch, Column values, Runs runs, Seeds seeds)
{
    const Type *zip = op->type;
    Column *members = batch_take_columns(batch, zip->count);
    for (size_t k = 0; k < zip->count; k++) {
        const Seeds own = {member_of(seeds.first, zip, k), member_of(seeds.others, zip, k), seeds.exclusive};
        members[k] =
            scan_by_loop(op->loops[k], batch, column_member(values, zip, k), zip->members[k], runs, own, NULL);
    }
    return split_column(members);
}

__attribute__((noinline)) static char *fold_members(const Operator *op, Batch *batch, Column values, Runs runs)
{
    const Type *zip = op->type;
    Column *members = batch_take_columns(batch, zip->count);
    for (size_t k = 0; k < zip->count; k++) {
        const Type *type = zip->members[k];
        members[k] =
            dense_column(fold_by_loop(op->loops[k], batch, column_member(values, zip, k), type, runs), type);
    }
    return column_copy(batch, split_column(members), zip, runs.count);
}

/* ---- Without one: sweeps over a tree in each run, with one evaluation a level for all runs ---- */

static char *first_of_each(Batch *batch, const char *values, const Type *type, Runs runs)
{
    char *firsts = batch_take(batch, runs.count, type);
    gather_elements(firsts, values, type->size, runs.begins, runs.count, type->size);
    return firsts;
}

/* In each run, from its element `first` on, every `2 * distance`-th is combined with the one `distance`
 * before it. */
typedef struct {
    size_t first, distance;
    bool into_left;
} Level;

/* False if no run is long enough. */
static bool sweep(const Operator *op, Batch *batch, char *values, Runs runs, Level level)
{
    char *const mark = batch->free;
    const size_t size = op->type->size;
    size_t *lefts = batch_take(batch, runs.ends[runs.count - 1] / 2, number_type(RJ_U64));
    size_t count = 0;
    for (size_t r = 0; r < runs.count; r++)
        for (size_t i = runs.begins[r] + level.first; i < runs.ends[r]; i += 2 * level.distance)
            lefts[count++] = i - level.distance;
    if (count) {
        char *left = batch_take(batch, count, op->type);
        char *right = batch_take(batch, count, op->type);
        char *const shifted = values + level.distance * size;
        gather_elements(left, values, op->type->size, lefts, count, size);
        gather_elements(right, shifted, op->type->size, lefts, count, size);
        Column result = evaluate(op->formula, batch, count,
                                 (Column[]){dense_column(left, op->type), dense_column(right, op->type)});
        result = dense_column(column_dense(batch, result, op->type, count), op->type);
        scatter_elements(level.into_left ? values : shifted, op->type->size, lefts, result, count, size);
    }
    batch->free = mark;
    return count;
}

/* The stride is a constant, so that this becomes vector code. */
static char *alternate(Batch *batch, const char *from, const Type *type, size_t count)
{
    char *restrict to = batch_take(batch, count, type);
    WITH_SIZE(type->size, for (size_t i = 0; i < count; i++) memcpy(to + i * bytes, from + 2 * i * bytes, bytes))
    return to;
}

/* Deals `2 * count` values into two columns, in turn. */
static void deal(Batch *batch, Column values, const Type *type, size_t count, Column *evens, Column *odds)
{
    if (!is_zip(type)) {
        const char *all = column_dense(batch, values, type, 2 * count);
        *evens = dense_column(alternate(batch, all, type, count), type);
        *odds = dense_column(alternate(batch, all + type->size, type, count), type);
        return;
    }
    Column *members = batch_take_columns(batch, 2 * (size_t)type->count);
    for (size_t k = 0; k < type->count; k++)
        deal(batch, column_member(values, type, k), type->members[k], count, members + k,
             members + type->count + k);
    *evens = split_column(members);
    *odds = split_column(members + type->count);
}

/* The lowest levels of the tree of one run, which need no lists, and leave a zip's members apart. */
static Column halved(const Operator *op, Batch *batch, Column values, size_t *count)
{
    for (int level = 0; level < HALVINGS && *count % 2 == 0; level++) {
        *count /= 2;
        Column halves[2];
        deal(batch, values, op->type, *count, halves, halves + 1);
        values = evaluate(op->formula, batch, *count, halves);
    }
    return values;
}

__attribute__((noinline)) static char *fold_by_sweeps(const Operator *op, Batch *batch, Column values, Runs runs)
{
    size_t end = runs.ends[0];
    if (runs.count == 1 && runs.begins[0] == 0) {
        values = halved(op, batch, values, &end);
        runs.ends = &end;
    }
    char *tree = column_copy(batch, values, op->type, runs.ends[runs.count - 1]);
    for (size_t distance = 1; sweep(op, batch, tree, runs, (Level){distance, distance, true});)
        distance *= 2;
    return first_of_each(batch, tree, op->type, runs);
}

/* A copy whose inclusive scan without seeds is the scan that is wanted. */
static char *with_seeds(const Operator *op, Batch *batch, Column values, Runs runs, Seeds seeds)
{
    const Type *type = op->type;
    const size_t count = runs.ends[runs.count - 1];
    char *copy = batch_take(batch, count, type);
    char *const mark = batch->free;
    column_store(values, type, count - seeds.exclusive, seeds.exclusive ? copy + type->size : copy, type->size);
    if (!seeds.first)
        return copy;
    if (!seeds.others)
        runs.count = 1;
    char *each = column_copy(batch, (Column){.at = seeds.others ? seeds.others : seeds.first}, type, runs.count);
    Column starts = dense_column(memcpy(each, seeds.first, type->size), type);
    if (!seeds.exclusive) {
        const Column operands[] = {starts, dense_column(first_of_each(batch, copy, type, runs), type)};
        starts = dense_column(
            column_dense(batch, evaluate(op->formula, batch, runs.count, operands), type, runs.count), type);
    }
    scatter_elements(copy, type->size, runs.begins, starts, runs.count, type->size);
    batch->free = mark;
    return copy;
}

static Column scan_by_sweeps(const Operator *op, Batch *batch, Column values, Runs runs, Seeds seeds)
{
    char *tree = with_seeds(op, batch, values, runs, seeds);
    size_t distance = 1;
    while (sweep(op, batch, tree, runs, (Level){2 * distance - 1, distance, false}))
        distance *= 2;
    while (distance /= 2)
        sweep(op, batch, tree, runs, (Level){3 * distance - 1, distance, false});
    return dense_column(tree, op->type);
}

/* ---- Without one, and with few elements: one at a time ---- */

static bool is_serial(const Operator *op, Runs runs)
{
    return op->serial && runs.ends[runs.count - 1] <= FEW_ELEMENTS;
}

__attribute__((noinline)) static char *fold_serially(const Operator *op, Batch *batch, Column values, Runs runs)
{
    const size_t size = op->type->size;
    const char *in = column_dense(batch, values, op->type, runs.ends[runs.count - 1]);
    char *totals = batch_take(batch, runs.count, op->type);
    for (size_t r = 0; r < runs.count; r++) {
        const char *first = in + runs.begins[r] * size;
        copy_value(totals + r * size, first, size);
        serial_fold(op->serial, batch, runs.ends[r] - runs.begins[r] - 1, first + size, NULL, totals + r * size);
    }
    return totals;
}

static Column scan_serially(const Operator *op, Batch *batch, Column values, Runs runs, Seeds seeds)
{
    const size_t size = op->type->size;
    char *results = with_seeds(op, batch, values, runs, seeds);
    char *total = batch_take(batch, 1, op->type);
    for (size_t r = 0; r < runs.count; r++) {
        char *first = results + runs.begins[r] * size;
        copy_value(total, first, size);
        serial_fold(op->serial, batch, runs.ends[r] - runs.begins[r] - 1, first + size, first + size, total);
    }
    return dense_column(results, op->type);
}

/* ---- Any way ---- */

__attribute__((always_inline)) static inline char *fold_any(const Operator *op, Batch *batch, Column values,
                                                            Runs runs)
{
    if (has_one_loop(op))
        return fold_by_loop(op->loops[0], batch, values, op->type, runs);
    if (op->loop_count)
        return fold_members(op, batch, values, runs);
    return (is_serial(op, runs) ? fold_serially : fold_by_sweeps)(op, batch, values, runs);
}

char *fold_runs(const Operator *op, Batch *batch, Column values, Runs runs)
{
    return fold_any(op, batch, values, runs);
}

Column scan_runs(const Operator *op, Batch *batch, Column values, Runs runs, Seeds seeds, char *room)
{
    if (has_one_loop(op))
        return scan_by_loop(op->loops[0], batch, values, op->type, runs, seeds, room);
    if (op->loop_count)
        return scan_members(op, batch, values, runs, seeds);
    return (is_serial(op, runs) ? scan_serially : scan_by_sweeps)(op, batch, values, runs, seeds);
}

__attribute__((noinline)) static void accumulate_by_evaluation(const Operator *op, Batch *batch, char *total,
                                                               const char *value)
{
    char *const mark = batch->free;
    const Column operands[] = {dense_column(total, op->type), dense_column(value, op->type)};
    copy_value(total, column_copy(batch, evaluate(op->formula, batch, 1, operands), op->type, 1), op->type->size);
    batch->free = mark;
}

void accumulate(const Operator *op, Batch *batch, char *total, const char *value)
{
    if (has_one_loop(op))
        op->loops[0](1, value, NULL, total);
    else if (op->serial)
        serial_fold(op->serial, batch, 1, value, NULL, total);
    else
        accumulate_by_evaluation(op, batch, total, value);
}

void total_set(Total *total, const Operator *op, const char *value)
{
    total->held = value;
    if (value)
        copy_value(total->value, value, op->type->size);
}

void total_add(Total *total, const Operator *op, Batch *batch, const char *value)
{
    if (total->held)
        accumulate(op, batch, total->value, value);
    else
        total_set(total, op, value);
}

void total_add_all(Total *total, const Operator *op, Batch *batch, Column values, size_t count)
{
    total_add(total, op, batch, fold_any(op, batch, values, ONE_RUN(0, count)));
}

void fold_input(Total *total, const Operator *op, Worker *worker, const Iter *in, size_t first, size_t end)
{
    const Team *team = worker->team;
    Batch *batch = &worker->batch;
    total->held = false;
    for (char *const mark = batch->free; first < end; first += team->batch_length, batch->free = mark) {
        const Positions at = batch_from(team, first, end);
        const Column values = iter_read(in, batch, at);
        total_add_all(total, op, batch, values, at.count);
    }
}

const char *read_init(const Fold *fold, Batch *batch)
{
    const Iter *init = fold->init;
    return fold->has_init ? column_dense(batch, iter_read(init, batch, (Positions){.count = 1}), init->type, 1)
                          : NULL;
}
