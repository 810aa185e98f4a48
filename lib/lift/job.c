#include "lib/lift/job.h"

#include <stdatomic.h>

#include "lib/cfront/translate.h"
#include "lib/core/environment.h"

static Passing passing_of(const rj_parameter *parameter, const Term *operand)
{
    if (operand->kind == TERM_POINTEE)
        return (Passing){RJ_U64, sizeof(uint64_t), .alignment = _Alignof(uint64_t)};
    const bool array = operand->kind == TERM_POINTER;
    return (Passing){operand->type->kind,
                     operand->type->size,
                     operand->type->alignment,
                     parameter->pointer,
                     .writable = array ? operand->writes : operand->kind == TERM_COPY,
                     .array = array,
                     .empty = array && !operand->source->length};
}

static Signature signature_of(const Term *term, const Callees *callees)
{
    const rj_definition *definition = &term->function->definition;
    Signature signature = {(uintptr_t)definition->address,
                           (uintptr_t)definition->relay,
                           term->count,
                           {{term->type->kind, term->type->size, term->type->alignment, .writable = true}},
                           .is_speculative = callees != NULL};
    if (callees)
        signature.callees = *callees;
    for (size_t k = 0; k < term->count; k++) {
        signature.passings[1 + k] = passing_of(&definition->parameters[k], term->operands[k]);
        signature.pointer_values |= (size_t)(term->operands[k]->kind == TERM_POINTEE) << (1 + k);
    }
    return signature;
}

const char *reason_not_to_lift(void)
{
    Fault reported_by_contexts = {RJ_OK, ""};
    return lift_variable(&reported_by_contexts) ? decoder_missing() : "RAMJET_LIFT is 0";
}

/* The loop of a definition that was filled in by hand may do anything, so its address proves nothing. */
static const char *reason_not_to_try(const Function *function)
{
    if (!function->is_plain && !(function->definition.relay && function->definition.address))
        return "its definition has no relay to its machine code";
    return reason_not_to_lift();
}

/* Why this thread cannot use the translation, or NULL. */
static const char *reason_not_to_use(const Lifted *lifted)
{
    if (lifted->uses_floats && !floats_are_default())
        return "this thread has changed how floats are rounded, flushed or trapped, as -ffast-math does";
    if (lifted->needs.collates && !collation_is_default())
        return "it calls strcoll, in a locale that has rules of collation";
    return NULL;
}

/* NULL with the reason in `*why`, which is empty if memory ran out. That may point into `refusal`. */
static const Lifted *translation_of(const Term *call, const Callees *callees, char refusal[static REFUSAL_BYTES],
                                    const char **why)
{
    *why = reason_not_to_try(call->function);
    if (*why)
        return NULL;
    const Signature signature = signature_of(call, callees);
    const Lifted *lifted = lifted_for(&signature, refusal);
    *why = lifted ? reason_not_to_use(lifted) : refusal;
    return *why ? NULL : lifted;
}

bool liftings_hold(const Lifting *list)
{
    char refusal[REFUSAL_BYTES];
    const char *why = NULL;
    while (list && translation_of(list->call, list->callees, refusal, &why) == list->lifted)
        list = list->next;
    return !list;
}

bool lifted_reads(Call *call, const Term *term, ByteSet reads[static MAX_PARAMETERS])
{
    char refusal[REFUSAL_BYTES];
    const char *why = NULL;
    const Lifted *lifted = translation_of(term, NULL, refusal, &why);
    Lifting *assumed =
        lifted ? call_copy(call, &(Lifting){term, lifted, .next = call->job->assumed_code}, sizeof *assumed) : NULL;
    if (!assumed)
        return false;
    call->job->assumed_code = assumed;
    memcpy(reads, lifted->reads, sizeof lifted->reads);
    return true;
}

/* It is the text that the user can best mend, so its fault comes first. */
static void refuse_text(Call *call, const char *argument, const Function *function, const char *why)
{
    Text ignored = {0};
    Fault of_text = {RJ_OK, ""};
    translate_function(&ignored, function, 0, &of_text);
    text_free(&ignored);
    if (of_text.status == RJ_ERROR_COMPILE && function->definition.relay)
        fault_set(&call->fault, RJ_ERROR_COMPILE, "%s (nor is its machine code translated, because %s)",
                  of_text.message, why);
    else if (of_text.status)
        call->fault = of_text;
    else
        call_fail(call, RJ_ERROR_UNAVAILABLE, argument,
                  "%s cannot be translated, because %s; use RJ_CPU with host arrays", function->definition.name,
                  why);
}

static void refuse(Call *call, const char *argument, const Term *term, bool in_rounds, const char *why)
{
    const Function *function = term->function;
    const rj_definition *definition = &function->definition;
    if (!*why)
        fault_out_of_memory(&call->fault);
    else if (definition->source && !function->has_gpu_text)
        refuse_text(call, argument, function, why);
    else if (definition->source && call_follows_pointers(term))
        call_fail(
            call, RJ_ERROR_UNAVAILABLE, argument,
            "%s follows pointers that lead to host memory, which only its machine code could do on the GPU, and that is "
            "not translated because %s; point to device memory, or use RJ_CPU with host arrays",
            definition->name, why);
    else if (definition->source && in_rounds)
        call_fail(call, RJ_ERROR_UNAVAILABLE, argument,
                  "%s must be checked in a call that reads host memory, and its machine code cannot be because %s; "
                  "pass what the functions need with rj_bind, or use RJ_CPU with host arrays",
                  definition->name, why);
    else if (definition->source)
        call_fail(call, RJ_ERROR_UNAVAILABLE, argument,
                  "%s could fault or differ on the GPU, and its machine code cannot be checked because %s; if it "
                  "is safe there, RJ_CUDA runs its text",
                  definition->name, why);
    else if (function->callback.call)
        call_fail(call, RJ_ERROR_UNAVAILABLE, argument,
                  "%s has no text for the GPU, only a callback; give rj_functor_create its body to run it there",
                  definition->name);
    else
        call_fail(call, RJ_ERROR_UNAVAILABLE, argument,
                  "%s has no text for the GPU, and its machine code is not translated because %s; pass what it "
                  "needs with rj_bind, define it with RJ_FUNCTION, or use RJ_CPU with host arrays",
                  definition->name, why);
}

/* ---- Guessed signatures ---- */

typedef struct {
    Visitor visitor;
    Call *call;
} GuessCheck;

static size_t count_arguments_read(const Lifted *lifted, size_t end)
{
    size_t count = 0;
    for (size_t k = 0; k < end; k++)
        count += lifted->reads[k].count > 0;
    return count;
}

/* A function that cannot be followed to its end gets the benefit of the doubt. */
static void check_guess(Call *call, const char *argument, const Term *term)
{
    /* One that computes with addresses, or with what nothing has set, can only be probed. */
    char refusal[REFUSAL_BYTES];
    Signature signature = signature_of(term, NULL);
    const Lifted *lifted = lifted_for(&signature, refusal);
    signature.is_probe = !lifted;
    if (!lifted)
        lifted = lifted_for(&signature, refusal);
    if (!lifted)
        return;

    /* A function of one element reads only the first. One that takes a struct or its state by value computes with
     * the bits of the pointer that it is given, and does not load through it. */
    const char *name = term->function->definition.name;
    const size_t elements_read = count_arguments_read(lifted, 2);
    const bool fits =
        signature.is_probe ? count_arguments_read(lifted, term->count) == term->count : elements_read != 1;
    if (term->function->is_guessed && !fits)
        call_fail(call, RJ_ERROR_TYPE, argument,
                  "the signature of %s is not known, and its machine code does not take a comparator's pointers; "
                  "define it with RJ_FUNCTION, or describe it with RJ_PROTOTYPE",
                  name);
    else if (term->is_presumed_sign && elements_read && !lifted->can_be_negative)
        call_fail(call, RJ_ERROR_TYPE, argument,
                  "%s returns an int that is never negative, so it is no three-way comparator; make it an "
                  "RJ_FUNCTION that returns bool, or give it a result like strcmp's",
                  name);
}

static void check_guesses_in(Visitor *visitor, const Formula *formula)
{
    Call *call = ((GuessCheck *)visitor)->call;
    for (size_t k = 0; k < formula->count && !call_failed(call); k++) {
        const Term *term = formula->terms[k];
        const bool is_guessed = term->kind == TERM_CALL && (term->function->is_guessed || term->is_presumed_sign);
        if (is_guessed && !reason_not_to_try(term->function))
            check_guess(call, formula->argument, term);
    }
}

bool check_guesses(Call *call, const Job *job)
{
    GuessCheck check = {{.formula = check_guesses_in}, call};
    for (const Step *step = job->steps; step; step = step->next)
        visit_step(&check.visitor, step);
    return !call_failed(call);
}

/* ---- Which functions ---- */

/* Finding out takes a translation, so verdicts are kept: each in the low bit of its function's hash. */
static bool is_portable(const Function *function)
{
    static _Atomic uint64_t verdicts[256];
    _Atomic uint64_t *place = &verdicts[function->hash[1] % COUNT_OF(verdicts)];
    const uint64_t key = function->hash[0] << 1;
    uint64_t verdict = *place;
    if (verdict >> 1 != key >> 1) {
        verdict = key | text_is_portable(function);
        *place = verdict;
    }
    return verdict & 1;
}

/* Portable text reads one element behind each pointer. */
static bool has_empty_array(const Term *call)
{
    for (size_t k = 0; k < call->count; k++)
        if (call->operands[k]->kind == TERM_POINTER && !call->operands[k]->source->length)
            return true;
    return false;
}

static bool goes_as_text(const Term *call, bool checks_text)
{
    return call->function->has_gpu_text &&
           (!checks_text ||
            (is_portable(call->function) && !has_empty_array(call) && !call_follows_pointers(call)));
}

typedef struct {
    Visitor visitor;
    Call *call;
    bool checks_text;
    const Callees *callees;
    Lifting *list;
    const Function *culprit;
} Walk;

static void lift_formula(Visitor *visitor, const Formula *formula)
{
    Walk *walk = (Walk *)visitor;
    for (size_t k = 0; k < formula->count && !call_failed(walk->call); k++) {
        const Term *term = formula->terms[k];
        if (term->kind != TERM_CALL || goes_as_text(term, walk->checks_text) || lifted_call(walk->list, term))
            continue;

        char refusal[REFUSAL_BYTES];
        const char *why = NULL;
        const Lifted *lifted = translation_of(term, walk->callees, refusal, &why);
        if (lifted) {
            const Lifting lifting = {term, lifted, walk->list, formula->argument, walk->callees};
            walk->list = call_copy(walk->call, &lifting, sizeof lifting);
        } else {
            refuse(walk->call, formula->argument, term, walk->callees, why);
            walk->culprit = term->function;
        }
    }
}

static Lifting *walk_job(Call *call, const Job *job, bool checks_text, const Callees *callees,
                         const Function **culprit)
{
    Walk walk = {{.formula = lift_formula}, call, checks_text, callees, NULL, NULL};
    for (const Step *step = job->steps; step; step = step->next)
        visit_step(&walk.visitor, step);
    *culprit = walk.culprit;
    return walk.list;
}

const Lifting *host_reader_among(const Lifting *list)
{
    while (list && !list->lifted->needs.reads_host)
        list = list->next;
    return list;
}

Lifting *lift_with_callees(Call *call, const Job *job, const Callees *callees)
{
    const Function *culprit = NULL;
    Callees *kept = call_copy(call, callees, sizeof *callees);
    if (!kept)
        return NULL;

    /* One pointer is often called at several sites, and to find each would take a round and a kernel. */
    kept->at_any_site = true;
    Lifting *list = walk_job(call, job, true, kept, &culprit);
    if (call->fault.status != RJ_ERROR_UNAVAILABLE)
        return list;

    /* Some callee does not fit the arguments of another site. */
    call->fault.status = RJ_OK;
    kept->at_any_site = false;
    return walk_job(call, job, true, kept, &culprit);
}

Lifting *lift_functions(Call *call, const Job *job, bool checks_text, const Function **culprit)
{
    static const Callees none;
    Lifting *list = walk_job(call, job, checks_text, NULL, culprit);
    return !call_failed(call) && host_reader_among(list) ? walk_job(call, job, true, &none, culprit) : list;
}
