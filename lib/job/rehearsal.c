#include "lib/job/rehearsal.h"

typedef struct {
    Visitor visitor;
    FunctionCheck *may_fail;
    const void *state;
    bool found;
} Search;

static void search_iter(Visitor *visitor, Iter *it, Reach reach)
{
    (void)reach;
    ((Search *)visitor)->found |= it->kind->can_fail && it->kind->can_fail(it);
}

static bool term_can_fail(const Search *search, const Term *term)
{
    switch (term->kind) {
    case TERM_AT_MOST:
        return true;
    case TERM_OPERATION:
        return (term->operation == OP_DIVIDE || term->operation == OP_MODULUS) && is_integer(term->type);
    case TERM_CALL:
        return search->may_fail(term, search->state);
    default:
        return false;
    }
}

static void search_formula(Visitor *visitor, const Formula *formula)
{
    Search *search = (Search *)visitor;
    for (size_t k = 0; k < formula->count; k++)
        search->found |= term_can_fail(search, formula->terms[k]);
}

bool step_can_fail(const Step *step, FunctionCheck *may_fail, const void *state)
{
    Search search = {{search_iter, search_formula}, may_fail, state, false};
    visit_step(&search.visitor, step);
    return search.found;
}

/* The machine code of such a function may be translated for the GPU, with checks that can fail. */
static bool has_no_text(const Term *call, const void *state)
{
    (void)state;
    return !call->function->has_gpu_text;
}

void add_rehearsal(Call *call, const Step *step)
{
    call->job->all_or_nothing = true;
    if (call_failed(call) || !step->length || !step_can_fail(step, has_no_text, NULL))
        return;
    Step rehearsal = *step;
    rehearsal.is_rehearsal = true;
    EACH_OPERAND(operand, step) {
        const Iter *it = operand_iter(step, operand);
        if (it && operand_reach(operand).writes)
            set_operand_iter(&rehearsal, operand, without_storage(call, it));
    }
    make_check(call, job_add(call, &rehearsal));
}

void will_rearrange(Call *call, Iter *it)
{
    if (call_failed(call))
        return;
    call->job->all_or_nothing = true;
    if (is_arrays(it))
        return;
    const CopyStep write_back = {.in = it, .out = accepting(call, it, it->type)};
    add_rehearsal(call, &(Step){PRIMITIVE_COPY, it->length, it->exact_length, .copy = write_back});
}
