#include "lib/lift/job.h"

#include <stdlib.h>

#include "lib/lift/lift.h"

static Passing passing_of(const rj_parameter *parameter, const Term *operand)
{
    const bool array = operand->kind == TERM_POINTER;
    return (Passing){operand->type->kind,
                     operand->type->size,
                     operand->type->alignment,
                     parameter->pointer,
                     .writable = array ? operand->writes : operand->kind == TERM_COPY,
                     .array = array,
                     .empty = array && !operand->source->length};
}

static Signature signature_of(const Term *term)
{
    const rj_definition *definition = &term->function->definition;
    Signature signature = {(uintptr_t)definition->address,
                           (uintptr_t)definition->relay,
                           term->count,
                           {{term->type->kind, term->type->size, term->type->alignment, .writable = true}}};
    for (size_t k = 0; k < term->count; k++)
        signature.passings[1 + k] = passing_of(&definition->parameters[k], term->operands[k]);
    return signature;
}

const char *reason_not_to_lift(void)
{
    const char *setting = getenv("RAMJET_LIFT");
    return setting && !strcmp(setting, "0") ? "RAMJET_LIFT is 0" : decoder_missing();
}

/* The loop of a definition that was filled in by hand may do anything, so its address proves nothing. */
static const char *reason_not_to_try(const Function *function)
{
    if (!function->is_plain && !(function->definition.relay && function->definition.address))
        return "its definition has no relay to its machine code";
    return reason_not_to_lift();
}

static void lift_call(Job *job, const Formula *formula, Term *term)
{
    if (term->function->callback.call)
        call_fail(&job->call, RJ_ERROR_UNAVAILABLE, formula->argument,
                  "%s has no text for the GPU, only a callback; give rj_functor_create its body to run it there",
                  term->function->definition.name);
    char refusal[REFUSAL_BYTES];
    const Signature signature = signature_of(term);
    const char *why = reason_not_to_try(term->function);
    const Lifted *lifted = why ? NULL : lifted_for(&signature, refusal);
    if (!why && !lifted) why = refusal;
    if (lifted && lifted->uses_floats && !floats_are_default())
        why = "this thread has changed how floats are rounded, flushed or trapped, as -ffast-math does";
    if (why && !*why) fault_out_of_memory(&job->call.fault);
    if (why)
        call_fail(&job->call, RJ_ERROR_UNAVAILABLE, formula->argument,
                  "%s has no text for the GPU, and its machine code is not translated because %s; define it with "
                  "RJ_FUNCTION to run it there",
                  term->function->definition.name, why);
    Function *copy = lifted ? call_copy(&job->call, term->function, sizeof *copy) : NULL;
    if (!copy) return;
    copy->lifted = lifted;
    memcpy(copy->hash, &lifted->hash, sizeof copy->hash);
    term->function = copy;
}

typedef struct {
    Visitor visitor;
    Job *job;
} Walk;

static void lift_formula(Visitor *visitor, const Formula *formula)
{
    Job *job = ((Walk *)visitor)->job;
    for (size_t k = 0; k < formula->count && !call_failed(&job->call); k++) {
        Term *term = formula->terms[k];
        if (term->kind == TERM_CALL && !term->function->definition.source && !term->function->lifted)
            lift_call(job, formula, term);
    }
}

bool lift_job(Job *job)
{
    Walk walk = {{.formula = lift_formula}, job};
    for (const Step *step = job->steps; step; step = step->next) {
        visit_step(&walk.visitor, step);
        if (step->key) visit_formula(&walk.visitor, step->key->formula);
    }
    job->context->report.lifted = !call_failed(&job->call);
    return !call_failed(&job->call);
}
