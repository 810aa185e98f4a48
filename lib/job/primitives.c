#include "lib/job/primitives.h"

#include "lib/job/exact_sum.h"
#include "lib/job/rehearsal.h"

void add_copy(Call *call, Iter *in, Iter *out)
{
    add_masked_copy(call, in, NULL, out);
}

void add_zero(Call *call, Iter *out)
{
    add_copy(call, first_of(call, size_constant(call, 0)), out);
}

static Step copy_step(Call *call, Iter *in, Iter *mask, Iter *out)
{
    const Length length = common_length(call, (Iters){{in, mask}}, (Iters){{out}});
    Step step = {PRIMITIVE_COPY, length.most, length.exact, .allowed_overlap = OVERLAP_SAME_POSITION,
                 .fills_outputs = !mask};
    if (call_failed(call))
        return step;

    /* This converts a constant now, and not in a kernel of its own. */
    if (is_array(out) && is_number(out->type) && is_number(in->type))
        in = converted(call, in, out->type);
    if (!in)
        return step;

    step.copy.in = prefix(call, in, length);
    step.copy.mask = prefix(call, mask, length);
    step.copy.out = output_of_length(call, out, length, in->type);
    return step;
}

void add_masked_copy(Call *call, Iter *in, Iter *mask, Iter *out)
{
    const Step step = copy_step(call, in, mask, out);
    if (step.length)
        job_add(call, &step);
}

/* A large element is read only as it is written. */
void add_copy_of_previous(Call *call, Iter *in, Iter *out)
{
    Step step = copy_step(call, in, NULL, out);
    if (call_failed(call) || !step.length)
        return;
    if (!holds_large(step.copy.in->type))
        step.allowed_overlap = OVERLAP_PREVIOUS;
    job_add(call, &step);
}

void add_step_or_copy(Call *call, Step step, Iter *in, Iter *out)
{
    if (!step.length) {
        add_copy(call, in, out);
        return;
    }
    if (step.exact_length)
        step.if_empty = copy_step(call, in, NULL, out).copy;
    job_add(call, &step);
}

void add_step_or_zero(Call *call, Step step, Iter *out)
{
    add_step_or_copy(call, step, first_of(call, size_constant(call, 0)), out);
}

void add_exchange(Call *call, Iter *in, Iter *out)
{
    const Step step = copy_step(call, in, NULL, out);
    add_rehearsal(call, &step);
    if (step.length)
        job_add(call, &step);
}

Iter *copy_of(Call *call, Iter *it)
{
    Iter *copy = call_failed(call) ? NULL : temporary(call, it->type, length_in(it));
    const bool by_bits = copy && is_array(it) && it->type->kind != RJ_BOOL;
    if (by_bits)
        add_copy(call, as_bits(call, it), as_bits(call, copy));
    else
        add_copy(call, it, copy);
    return copy;
}

Iter *member_of(Call *call, Iter *it, size_t k)
{
    return it->kind == &zip_kind ? it->children[k] : transformed(call, it, functor_member(call, k), USE_MAP);
}

/* Whether a built-in's results come out the same if its input and output are not promoted. */
static bool stays_narrow(const Iter *in, const Iter *init, const Functor *op, const Iter *out)
{
    if (!is_narrow(in->type) || out->type != in->type || !is_array(out) || op->kind != NODE_BUILTIN)
        return false;
    switch (op->words[0]) {
    case RJ_PLUS:
    case RJ_MULTIPLIES:
    case RJ_BIT_AND:
    case RJ_BIT_OR:
    case RJ_BIT_XOR:
        return !init || is_integer(init->type);
    case RJ_MIN:
    case RJ_MAX:
        return !init || init->type == in->type;
    default:
        return false;
    }
}

Iter *fit_fold(Call *call, Fold *fold, Folding folding)
{
    const Folding f = settled(call, folding);
    if (call_failed(call))
        return NULL;
    const Type *type = stays_narrow(f.in, f.init, f.op, f.out)
                           ? f.in->type
                           : accumulator_type(call, f.op, f.in->type, f.out->type);
    fold->is_encoded = f.op != folding.op;
    fold->op = fit_operator(call, f.op, type);
    fold->in = converted(call, f.in, type);
    if (call_failed(call))
        return NULL;

    fold->has_init = f.init;
    fold->init = converted(call, first_of(call, f.init ? f.init : constant(call, type, NULL)), type);
    return f.out;
}

/* `empty_result` is the init for an empty input. */
static void add_reduction(Call *call, Folding folding, Iter *empty_result)
{
    const Length length = length_of(call, folding.in);
    Step step = {PRIMITIVE_REDUCE, length.most, length.exact, .allowed_overlap = OVERLAP_ANY,
                 .fills_outputs = true};
    Iter *out = fit_fold(call, &step.reduce.fold, folding);
    if (call_failed(call))
        return;
    step.reduce.out = output_of_length(call, out, fixed_length(1), step.reduce.fold.op->type);
    if (length.most && (!length.exact || !empty_result)) {
        job_add(call, &step);
        return;
    }

    /* An init that is the result is converted to the accumulator and back. */
    Fold alone;
    folding.init = empty_result;
    folding.init_is_result = true;
    out = fit_fold(call, &alone, folding);
    if (!call_failed(call))
        add_step_or_copy(call, step, alone.init, out);
}

void add_reduce(Call *call, Iter *in, Iter *init, const Functor *op, Iter *out)
{
    if (call_failed(call))
        return;
    if (!init && !require_at_most(call, fixed_length(1), length_in(in), DATA_ERROR_EMPTY, in->argument))
        call_fail(call, RJ_ERROR_LENGTH, in->argument,
                  "it is empty, and there is no init; use rj_reduce, or skip the call when the input is empty");
    if (is_exact_plus(op))
        add_exact_sum(call, in, init, out);
    else
        add_reduction(call, (Folding){in, init, op, out, false}, init);
}

void add_reduce_or(Call *call, Iter *in, Iter *otherwise, const Functor *op, Iter *out)
{
    add_reduction(call, (Folding){in, NULL, op, out, false}, otherwise);
}

/* Integers are equal if their bits are, so keys of either sign can share a kernel. */
static bool compares_bits(const Iter *keys, const Functor *same)
{
    const Type *typed = NULL;
    return is_array(keys) && is_integer(keys->type) && keys->type->kind != RJ_BOOL &&
           builtin_of(same, &typed) == RJ_EQUAL_TO && (!typed || typed == keys->type);
}

/* Makes `*keys` the step's input, and returns the test of two neighbours. */
static Formula *fit_same(Call *call, Iter **keys, Length length, const Functor *same, bool by_bits)
{
    *keys = prefix(call, by_bits ? as_bits(call, *keys) : *keys, length);
    if (!*keys)
        return NULL;
    return fit(call, by_bits ? functor_builtin(call, RJ_EQUAL_TO) : same, USE_SAME, (*keys)->type, (*keys)->type);
}

Step scan_step(Call *call, Scan given)
{
    const Length length = common_length(call, (Iters){{given.keys, given.in}}, (Iters){{given.out}});
    Step step = {PRIMITIVE_SCAN,
                 length.most,
                 length.exact,
                 .scan = {.exclusive = given.exclusive, .keys = given.keys},
                 .allowed_overlap = OVERLAP_SAME_POSITION,
                 .fills_outputs = true};
    ScanStep *scan = &step.scan;
    if (call_failed(call))
        return step;
    if (scan->keys)
        scan->same = fit_same(call, &scan->keys, length, given.same, compares_bits(scan->keys, given.same));

    Iter *in = prefix(call, given.in, length);
    Iter *out = fit_fold(call, &scan->fold, (Folding){in, given.init, given.op, given.out, given.exclusive});
    if (!call_failed(call))
        scan->out = output_of_length(call, out, length, scan->fold.op->type);
    return step;
}

void add_scan(Call *call, Scan scan)
{
    const Step step = scan_step(call, scan);
    if (step.length)
        job_add(call, &step);
}

static void fit_compacted_keys(Call *call, CompactStep *compact, Length length, Compaction given)
{
    if (given.same) {
        const bool by_bits = compares_bits(given.keys, given.same) && is_array(given.keys_out) &&
                             given.keys_out->type == given.keys->type && !given.rest;
        compact->keys = given.keys;
        compact->test = fit_same(call, &compact->keys, length, given.same, by_bits);
        if (by_bits)
            given.keys_out = as_bits(call, given.keys_out);
    } else {
        compact->keys = prefix(call, given.keys, length);
        compact->test = fit(call, given.keep, USE_TEST, given.keys->type, NULL);
    }
    if (call_failed(call))
        return;
    compact->keys_out = output_up_to(call, given.keys_out, length, compact->keys->type);
    compact->rest = output_up_to(call, given.rest, length, given.keys->type);
}

static void fit_compacted_values(Call *call, CompactStep *compact, Length length, Compaction given)
{
    Iter *values = prefix(call, given.values, length);
    Iter *out = fit_fold(call, &compact->fold, (Folding){values, NULL, given.op, given.out, false});
    if (!call_failed(call))
        compact->out = output_up_to(call, out, length, compact->fold.op->type);
}

void add_compaction(Call *call, Compaction given)
{
    if (is_exact_plus(given.op)) {
        add_exact_sums_of_runs(call, given);
        return;
    }
    const Length length =
        common_length(call, (Iters){{given.keys, given.values}}, (Iters){{given.keys_out, given.out}});
    Step step = {.primitive = PRIMITIVE_COMPACT, .length = length.most, .exact_length = length.exact};
    if (call_failed(call))
        return;

    /* The operands. */
    fit_compacted_keys(call, &step.compact, length, given);
    if (given.values)
        fit_compacted_values(call, &step.compact, length, given);
    step.compact.count_out = output_of_length(call, given.count, fixed_length(1), number_type(RJ_U64));

    /* In place, a failure must lose no value. */
    if (given.keys == given.keys_out) {
        if (!given.values && is_arrays(given.keys) && given.keys->type->size <= MAX_HELD_KEY_BYTES)
            step.allowed_overlap = OVERLAP_SAME_ITERATOR;
        add_rehearsal(call, &step);
    }

    add_step_or_zero(call, step, given.count);
}

void add_find(Call *call, Iter *hits, Iter *out)
{
    const Length length = length_of(call, hits);
    Step step = {PRIMITIVE_FIND, length.most, length.exact, .allowed_overlap = OVERLAP_ANY, .fills_outputs = true};
    step.find = (FindStep){hits, output_of_length(call, out, fixed_length(1), number_type(RJ_U64))};
    add_step_or_zero(call, step, out);
}
