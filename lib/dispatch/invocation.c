#include "lib/dispatch/invocation.h"

#include "lib/job/finish.h"
#include "lib/lift/job.h"

/* ---- Describe ---- */

static bool is_descriptor(const Parameter *parameter)
{
    const ParameterKind kind = parameter->kind;
    return kind == PARAMETER_INPUT || kind == PARAMETER_OUTPUT || kind == PARAMETER_FUNCTOR;
}

static bool make_key(CallKey *key, Call *call, const char *algorithm, Parameter *parameters, size_t count)
{
    size_t most_records = 1;
    for (const Parameter *parameter = parameters; parameter < parameters + count; parameter++)
        most_records += is_descriptor(parameter) ? most_records_in(parameter->given) : 1;
    if (!key_begin(key, call, most_records))
        return false;

    /* A description converts constants, and so depends on how the thread rounds. */
    key_add_words(key, (uintptr_t)algorithm, float_mode());
    for (Parameter *parameter = parameters; parameter < parameters + count; parameter++) {
        if (is_descriptor(parameter))
            key_add_descriptor(key, parameter->given, parameter->kind == PARAMETER_FUNCTOR);
        else if (parameter->kind == PARAMETER_NUMBER)
            key_add_words(key, *(const uint64_t *)parameter->given, 0);
        else
            key_add_scalar(key, parameter->kind == PARAMETER_BOOL_RESULT ? RJ_BOOL : RJ_U64,
                           (void *)parameter->given);
        parameter->end_of_records = key->count;
    }
    return true;
}

/* With no address it is still an array, so that the kernel is the same. */
static Iter *open_result(Call *call, const Node *node)
{
    return node->buffer->is_null ? temporary(call, node->type, fixed_length(1)) : iter_open(call, node);
}

static void open_parameter(Call *call, const Parameter *parameter, const Record *records, size_t count)
{
    Node *node = tree_of(call, records, count, parameter->name);
    if (!node)
        return;
    switch (parameter->kind) {
    case PARAMETER_INPUT:
        *(Iter **)parameter->opened = readable(call, iter_open(call, node));
        break;
    case PARAMETER_OUTPUT:
        *(Iter **)parameter->opened = iter_open(call, node);
        break;
    case PARAMETER_FUNCTOR:
        *(Functor **)parameter->opened = functor_open(call, node);
        break;
    case PARAMETER_SIZE_RESULT:
    case PARAMETER_BOOL_RESULT:
        *(Iter **)parameter->opened = open_result(call, node);
        break;
    case PARAMETER_NUMBER:
        *(uint64_t *)parameter->opened = node->words[0];
        break;
    }
}

/* From here to bind_job, the call builds in the job's arena. */
__attribute__((noinline)) static void begin_job(Invocation *invocation, const Parameter *parameters, size_t count)
{
    Call *call = &invocation->call;
    CachedJob *cached = invocation->cached;
    const CallKey *key = &invocation->key;
    call->arena = &cached->arena;
    call->job = &cached->job;
    cached->records = call_copy(call, key->records, key->count * sizeof(Record));
    cached->record_count = key->count;
    cached->job = (Job){.summary.algorithm = invocation->report.job.algorithm, .read_code = lifted_reads};
    begin_opening(call, &cached->job.buffers, key);

    /* The first record is the algorithm's own. */
    size_t first = 1;
    for (size_t k = 0; k < count && !call_failed(call); k++) {
        open_parameter(call, &parameters[k], key->records + first, parameters[k].end_of_records - first);
        first = parameters[k].end_of_records;
    }
}

static inline void begin(Invocation *invocation, rj_context *context, const char *algorithm, bool is_recorded)
{
    trace_begin(algorithm);
    call_begin(&invocation->call);
    invocation->report = (Report){.job.algorithm = algorithm};
    invocation->run.context = context;
    invocation->cached = NULL;
    invocation->is_recorded = is_recorded;
    invocation->recorded = NULL;
}

__attribute__((cold)) static CachedJob *claim_for_recording(Invocation *invocation)
{
    invocation->recorded = recorded_call_new();
    if (invocation->recorded)
        return &invocation->recorded->cached;
    fault_out_of_memory(&invocation->call.fault);
    return NULL;
}

Call *invocation_begin(Invocation *invocation, rj_context *context, const char *algorithm, bool is_recorded,
                       Parameter *parameters, size_t count)
{
    Call *call = &invocation->call;
    begin(invocation, context, algorithm, is_recorded);
    if (!context)
        call_fail(call, RJ_ERROR_ARGUMENT, "rj", "the context is null; pass rj_default()");
    else if (context->unusable.status)
        call->fault = context->unusable;
    if (!make_key(&invocation->key, call, algorithm, parameters, count))
        return call;

    invocation->cached =
        is_recorded ? claim_for_recording(invocation) : job_cache_claim(&invocation->key, &invocation->spare);
    if (invocation->cached && !invocation->cached->is_finished)
        begin_job(invocation, parameters, count);
    return call;
}

void invocation_resume(Invocation *invocation, rj_context *context, RecordedCall *recorded)
{
    begin(invocation, context, recorded->cached.job.summary.algorithm, false);
    invocation->cached = &recorded->cached;
    invocation->key.bases = recorded->bases;
    invocation->key.base_room = 0;
}

void end_description(Invocation *invocation)
{
    CachedJob *cached = invocation->cached;
    if (job_finish(&invocation->call) &&
        (!cached->job.has_guesses || check_guesses(&invocation->call, &cached->job))) {
        cached->is_finished = true;
        cached->end_of_job = cached->arena.top;
    }
}

/* ---- Plan ---- */

/* The route gets a call of its own, so its reason for declining is no fault of the user's call. */
Answer plan_anew(CachedJob *cached, const Route *route, const Request *request, Fault *reason)
{
    arena_rewind(&cached->arena, cached->end_of_job);
    Call planning;
    call_begin(&planning);
    planning.arena = &cached->arena;
    const Answer answer = route->plan(&planning, request);
    call_end(&planning);

    cached->plan = answer.plan;
    if (answer.verdict != PLANNED)
        *reason = planning.fault;
    return answer;
}
