#include "lib/job/histogram.h"

/* What `op` does to a zip's member. NULL if it does not go member by member. */
static const Functor *member_operator(const Functor *op, const Type *zip, size_t k)
{
    if (op->kind == NODE_MEMBERS)
        return op->count == zip->count ? op->children[k] : NULL;
    return op->kind == NODE_BUILTIN && op->words[0] != RJ_MIN && op->words[0] != RJ_MAX ? op : NULL;
}

bool is_atomic(const Functor *op, const Type *type)
{
    if (!op)
        return false;
    for (size_t k = 0; k < type->count; k++)
        if (!is_atomic(member_operator(op, type, k), type->members[k]))
            return false;
    if (!is_integer(type) || is_wide_integer(type))
        return is_zip(type);
    const Type *typed = NULL;
    const int builtin = builtin_of(op, &typed);
    return builtin == RJ_PLUS || builtin == RJ_MIN || builtin == RJ_MAX || builtin == RJ_BIT_AND ||
           builtin == RJ_BIT_OR || builtin == RJ_BIT_XOR;
}

static Iter *identity_of(Call *call, const Formula *op)
{
    const Operation operation = formula_result(op)->operation;
    uint64_t bits = operation == OP_AND ? UINT64_MAX : operation == OP_MIN ? integer_maximum(op->type) : 0;
    if (operation == OP_MAX && is_signed(op->type))
        bits = ~integer_maximum(op->type);
    return first_of(call, converted(call, size_constant(call, bits), op->type));
}

static void add_table(Call *call, Binning b)
{
    add_copy(call, repeated(call, b.init), b.out);
    HistogramStep histogram = {b.bins, b.values, .op = fit_operator(call, b.op, b.out->type),
                               .checks_bins = b.checks_bins};
    if (call_failed(call))
        return;
    histogram.identity = identity_of(call, histogram.op);
    histogram.table = accepting(call, b.out, b.out->type);
    if (b.bins->length && b.out->length)
        job_add(call, &(Step){PRIMITIVE_HISTOGRAM, b.bins->length, b.bins->exact_length, .histogram = histogram,
                              .fills_outputs = true});
}

/* Each member of a zip gets a step of its own, which reads only its own arrays. */
static void add_tables(Call *call, Binning b)
{
    if (call_failed(call))
        return;
    const Type *type = b.out->type;
    if (!is_zip(type))
        add_table(call, b);
    for (size_t k = 0; k < type->count; k++)
        add_tables(call, (Binning){b.bins, b.out->children[k], member_of(call, b.values, k),
                                   member_of(call, b.init, k), member_operator(b.op, type, k), b.checks_bins});
}

void add_binning(Call *call, Binning b)
{
    if (call_failed(call))
        return;
    if (b.checks_bins && b.out->length > INT32_MAX)
        b.bins = converted(call, b.bins, number_type(RJ_U64));
    Iter *out = b.out;
    const bool suits =
        is_dense_array(out) && is_integer(out->type) && (out->type->size == 4 || out->type->size == 8);
    const Type *type = b.values ? b.values->type : suits ? out->type : number_type(RJ_U64);
    if (!b.values) {
        b.init = constant(call, type, NULL);
        b.op = functor_builtin(call, RJ_PLUS);
    }
    if (!suits || type != out->type)
        b.out = temporary(call, type, length_in(out));
    add_tables(call, b);
    if (b.out != out)
        add_copy(call, b.out, out);
}

/* ---- In order ---- */

/* A GPU gives each warp a table in shared memory, with a flag for each bin. A multiprocessor of an H100 holds two
 * of the largest. */
size_t most_ordered_bins(const Type *type)
{
    enum { MOST_TABLE_BYTES = 110 << 10, WIDEST_ACCUMULATOR = 128 };
    return type->size <= WIDEST_ACCUMULATOR ? MOST_TABLE_BYTES / (type->size + 1) : 0;
}

void add_ordered_bins(Call *call, Iter *bins, Folding folding)
{
    const Length count = length_in(folding.out);
    const Length both = length_plus(call, length_in(folding.in), count);
    Step step = {PRIMITIVE_ORDERED_BINS, both.most, both.exact, .ordered_bins.bins = bins, .fills_outputs = true};
    Iter *out = fit_fold(call, &step.ordered_bins.fold, folding);
    if (call_failed(call))
        return;
    step.ordered_bins.out = output_of_length(call, out, count, step.ordered_bins.fold.op->type);
    job_add(call, &step);
}
