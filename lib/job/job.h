/* A job is what an algorithm asks for: a short list of steps over numbered buffers. It holds no addresses, and once
 * it is finished nothing changes it. So it can be kept, planned once, and run on any arrays that fit it. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "lib/core/byte_set.h"
#include "lib/job/operands.h"

/* One use of one of the user's arrays by one step. */
typedef struct Access {
    Iter *array;
    Reach reach;
    Step *step;
    const Operand *operand;
    bool fills; /* It writes every element, unless the job's condition fails. */
    struct Access *next;
} Access;

/* Two of the arguments' arrays that overlapped when the job was described. */
typedef struct Alias {
    size_t first, second; /* Their buffers. */
    uintptr_t distance;   /* From the first's base to the second's. */
    struct Alias *next;
} Alias;

/* A count of rj_truncated that is an element of one of the user's arrays. */
typedef struct StoredCount {
    Iter original;
    const Iter *read; /* What the steps read: the same, or a copy of it if the job writes there. */
    struct StoredCount *next;
} StoredCount;

/* A function, and the argument that names it. */
typedef struct {
    const char *argument;
    const Function *function;
} FunctionUse;

/* The cure for a function that needs its element's own address. */
#define BIND_AND_INDEX "pass the element's index, and the array with rj_bind"

/* What a report says of a job. */
typedef struct {
    const char *algorithm;
    size_t length; /* Of its longest step. */
    uint8_t step_count;
    uint8_t primitives[8]; /* Of the first steps. */
} JobSummary;

/* Tells which bytes of its arguments a call of a function without text can read. False if that is not known. */
typedef bool CodeReader(Call *call, const Term *term, ByteSet reads[static MAX_PARAMETERS]);

typedef struct Job {
    Step *steps;
    Buffers buffers;
    bool is_checked;     /* A step has been added that checks the data, so each later one is guarded. */
    bool all_or_nothing; /* A failure must leave the inputs as they were, also those that it works on in place. */
    const struct SortedArrays *sorted_arrays; /* If it is a sort that could go in pieces. */
    CodeReader *read_code;
    struct Lifting *assumed_code; /* What that has read. The job serves only while that code stays the same. */

    /* These are found when it is finished. */
    JobSummary summary, cpu_summary;
    Iter *condition;     /* On its lengths. NULL if they are all fixed. */
    StoredCount *counts; /* All that its lengths depend on, or NULL if some count is computed. */
    Access *accesses;
    Alias *aliases;
    FunctionUse without_text; /* One that the GPU cannot call as it is. */
    FunctionUse without_loop; /* One that the CPU cannot call. */
    FunctionUse follower;     /* One with text that may follow a pointer which it is given as data. */
    uint64_t followers_hash;  /* Of the set of all such functions, however often each is called. */
    bool shows_addresses;     /* A function's text may give out or subtract those of its operands or constants. */
    bool has_guesses;         /* A function's signature, or the meaning of its result, is guessed. */

    bool suits_graph; /* It has been recorded into a plan, and has no array in host memory. */
} Job;

/* ---- While `call->job` is described ---- */

/* Appends a copy of the step. */
Step *job_add(Call *call, const Step *step);
/* Has a data error in that step, which is the last so far, cancel the later ones. It accepts NULL. */
void make_check(Call *call, Step *step);
Step *last_step(Call *call);
/* Gives a step the job's condition, if there is one. */
void depend_on_condition(Call *call, Step *step);

#endif
