#include "lib/job/finish.h"

#include "lib/job/assumptions.h"
#include "lib/job/overlap.h"
#include "lib/job/prerequisites.h"
#include "lib/job/run_lengths.h"

/* ---- Listing what the steps reach ---- */

typedef struct {
    Visitor visitor;
    Call *call;
    Step *step;
    const Operand *operand;
} Walk;

/* What is reached through other indices may never be used, unless it is all that there is. */
static void verify(Call *call, const Iter *it, Reach reach)
{
    const bool used = reach.parallel || it->length == 1 || it->kind->node == NODE_PERMUTED;
    if (used && it->kind->verify)
        it->kind->verify(call, it);
}

static void note_access(const Walk *walk, Iter *it, Reach reach)
{
    Job *job = walk->call->job;
    const OperandUse use = walk->operand->use;
    const bool is_filled = walk->step->fills_outputs || use == OPERAND_COUNT_OUT || use == OPERAND_EMPTY_OUT;
    const bool fills = reach.parallel && reach.writes && is_filled;
    const Access access = {it, reach, walk->step, walk->operand, fills, job->accesses};
    Access *copy = call_copy(walk->call, &access, sizeof access);
    if (copy)
        job->accesses = copy;
}

/* A copy from one of the user's arrays to another needs no kernel, and keeps the bytes as they are. */
static bool only_moves(const Step *step, const Iter *it)
{
    return step->primitive == PRIMITIVE_COPY && it == step->copy.in && is_array(step->copy.out) &&
           !is_temporary(step->copy.out);
}

static void note_iter(Visitor *visitor, Iter *it, Reach reach)
{
    const Walk *walk = (const Walk *)visitor;
    verify(walk->call, it, reach);
    if (reach.writes && needs_claims(it))
        require_claims(walk->call, it);
    if (!is_array(it) || is_temporary(it) || !it->length)
        return;

    /* Any nonzero byte of the user's is a true bool. */
    if (it->type->kind == RJ_BOOL && reach.reads && !reach.pointed && !only_moves(walk->step, it))
        it = read_through_bytes(walk->call, it);
    if (it)
        note_access(walk, it, reach);
}

/* A copy that the job makes on either backend is gone when the call returns. */
static void note_addresses(Call *call, const char *argument, const Term *term)
{
    const unsigned shown = shown_addresses(term);
    const char *name = term->function->definition.name;
    call->job->shows_addresses |= shown || term->function->addresses.gives_out_constants;
    for (size_t k = 0; k < term->count; k++) {
        const Term *operand = term->operands[k];
        if (!(shown >> k & 1))
            continue;
        if (operand->kind == TERM_POINTER && is_temporary(operand->source))
            call_fail(call, RJ_ERROR_ARGUMENT, argument,
                      "%s uses the address of parameter %zu, which is a copy, since that array overlaps an output; "
                      "give rj_for_each the indices, and write through the bound array",
                      name, k + 1);
        else if (operand->kind == TERM_COPY && !operand->is_elided)
            call_fail(call, RJ_ERROR_ARGUMENT, argument,
                      "%s uses the address of parameter %zu, which is a copy of the element; " BIND_AND_INDEX, name,
                      k + 1);
    }
}

static void note_functions(Visitor *visitor, const Formula *formula)
{
    Call *call = ((Walk *)visitor)->call;
    Job *job = call->job;
    for (size_t k = 0; k < formula->count; k++) {
        if (formula->terms[k]->kind != TERM_CALL)
            continue;
        const Function *function = formula->terms[k]->function;
        if (function->has_gpu_text && call_follows_pointers(formula->terms[k])) {
            job->follower = (FunctionUse){formula->argument, function};
            job->followers_hash |= function->hash[0];
        }
        note_addresses(call, formula->argument, formula->terms[k]);
        job->has_guesses |= function->is_guessed || formula->terms[k]->is_presumed_sign;
        if (!function->has_gpu_text)
            job->without_text = (FunctionUse){formula->argument, function};
        if (!function->definition.loop)
            job->without_loop = (FunctionUse){formula->argument, function};
    }
}

static void list_accesses(Call *call)
{
    call->job->accesses = NULL;
    for (Step *step = call->job->steps; step && !call_failed(call); step = step->next)
        EACH_OPERAND(operand, step)
            visit_operand(&(Walk){{note_iter, note_functions}, call, step, operand}.visitor, step, operand);
}

/* ---- Finishing ---- */

static void note_used_ranges(const Job *job)
{
    for (const Access *access = job->accesses; access; access = access->next) {
        Buffer *buffer = access->array->array.buffer;
        buffer->used = range_hull(buffer->used, range_of_array(access->array));
    }
}

static void summarise(const Job *job, Side side, JobSummary *summary)
{
    for (const Step *step = job->steps; step; step = step->next) {
        if (!is_on_side(step->side, side))
            continue;
        if (summary->step_count < COUNT_OF(summary->primitives))
            summary->primitives[summary->step_count++] = (uint8_t)step->primitive;
        summary->length = larger(summary->length, step->length);
    }
}

bool job_finish(Call *call)
{
    Job *job = call->job;

    /* The steps that iterators need, such as a check of their segments, go first. */
    list_accesses(call);
    if (call->prerequisites && !call_failed(call)) {
        add_prerequisites(call);
        list_accesses(call);
    }

    /* By now all conditions on its lengths are known. */
    if (call->condition && !call_failed(call)) {
        attach_condition(call);
        list_accesses(call);
        list_counts(call);
    }

    /* Before all those steps go the copies of inputs that an output overlaps. */
    if (!call_failed(call) && resolve_overlaps(call))
        list_accesses(call);
    if (call_failed(call))
        return false;

    note_used_ranges(job);
    note_aliases(call);
    job->cpu_summary = job->summary;
    summarise(job, CPU_SIDE, &job->cpu_summary);
    summarise(job, GPU_SIDE, &job->summary);
    return !call_failed(call);
}
