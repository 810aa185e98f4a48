/* Which of a job's functions go to the GPU as translated machine code. */
#ifndef LIFT_JOB_H
#define LIFT_JOB_H

#include "lib/job/job.h"
#include "lib/lift/lift.h"

/* A plan's list of those calls, each with its translation. */
typedef struct Lifting {
    const Term *call;
    const Lifted *lifted;
    struct Lifting *next;
    const char *argument;   /* For messages. */
    const Callees *callees; /* NULL unless the job runs in rounds. */
} Lifting;

/* Translates each function that has no text for the GPU, and with `checks_text` each whose text could fault or
 * differ on the GPU. If one cannot be translated, that is the fault, and `*culprit` is that function.
 *
 * If one reads host memory, the job runs in rounds, where a function may be given nonsense. Then none goes as text
 * unless it is safe on any input. */
Lifting *lift_functions(Call *call, const Job *job, bool checks_text, const Function **culprit);
/* The same for such a job, once its rounds have shown where calls through pointers lead. */
Lifting *lift_with_callees(Call *call, const Job *job, const Callees *callees);
/* One that reads host memory, or NULL. */
const Lifting *host_reader_among(const Lifting *list);
/* Whether the machine code, and the thread's handling of floats and strings, are still what was translated. */
bool liftings_hold(const Lifting *list);

/* A CodeReader. It adds the call to the `assumed_code` of the job that is being described. */
bool lifted_reads(Call *call, const Term *term, ByteSet reads[static MAX_PARAMETERS]);

/* Fails the call if the machine code of a function whose signature is guessed shows that the guess is wrong. */
bool check_guesses(Call *call, const Job *job);

/* NULL for a call that goes as text. */
static inline const Lifted *lifted_call(const Lifting *list, const Term *call)
{
    while (list && list->call != call)
        list = list->next;
    return list ? list->lifted : NULL;
}

/* Why no machine code is translated in this process, or NULL. */
const char *reason_not_to_lift(void);

#endif
