/* A job is what an algorithm asks for: a short list of steps, with their temporary arrays. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "lib/job/context.h"

typedef enum { IN_HOST_MEMORY, IN_DEVICE_MEMORY, IN_MANAGED_MEMORY } Memory;

/* One use of the user's memory by one step. */
typedef struct Access {
    Iter *array;
    Reach reach;
    Step *step;
    Role role;     /* ROLE_COUNT for what the step's formulas reach. */
    Memory memory; /* Found by the dispatcher. */
    struct Access *next;
} Access;

/* A function that one backend cannot call. */
typedef struct {
    const char *argument;
    const Function *function;
} Missing;

typedef struct {
    Call call;
    rj_context *context;
    const char *algorithm;
    Step *steps;
    Block *blocks; /* A backend gives each its memory before the first step runs. */
    Iter *gate;    /* If there is one, each step that is added gets it as ROLE_GATE. */
    bool refused;  /* A backend gave up before it wrote any output. */
    bool done;     /* A route that needs no steps has run it. */
    /* Found by job_finish. */
    Access *accesses;
    Missing without_text, without_loop;
} Job;

/* Opens an algorithm's body, and declares `Call *call`. The algorithm ends with `return dispatch(call);`. */
#define BEGIN_CALL(call, rj) \
    Job job_of_##call; \
    Call *const call = job_begin(&job_of_##call, rj, __func__)

Call *job_begin(Job *job, rj_context *context, const char *algorithm);

static inline Job *job_of(Call *call)
{
    return (Job *)call;
}

/* An algorithm's parameters, opened, and named for messages. What is read and written too is an INPUT. */
#define INPUT(name) readable(call, OUTPUT(name))
#define OUTPUT(name) iter_open(call, decode_iter(call, &(name), #name))
#define FUNCTOR(name) functor_open(call, decode_functor(call, &(name), #name))
/* A `size_t *` or `bool *` result, which may be NULL. */
#define RESULT(name) job_result(call, #name, sizeof *(name) == 1 ? RJ_BOOL : RJ_U64, name)

Iter *job_result(Call *call, const char *argument, rj_kind kind, void *address);
/* An array that lasts for the job, or for a zip type a zip of arrays. */
Iter *temporary(Call *call, const Type *type, size_t length);

/* Appends a copy of the step. */
Step *job_add(Call *call, const Step *step);
/* After the last step: verifies the iterators, refuses outputs that share bytes, and copies inputs that an output
 * would spoil. */
bool job_finish(Job *job);

/* The bytes from the lowest to past the highest of an array that is not empty. */
typedef struct {
    uintptr_t begin, end;
} Extent;
Extent extent_of(const Iter *array);

#endif
