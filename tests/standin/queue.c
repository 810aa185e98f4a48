/* The work that streams hold. It runs as late as it may: not until the host waits for it. */
#include "tests/standin/work.h"

#include <stdlib.h>

typedef struct Work {
    struct Work *next;
    CUstream stream;
    unsigned long long number, awaited; /* The second is that of work on any stream which must run first, or 0. */
    Operation operation;
} Work;

static Work *queue;
static Work **queue_end = &queue;

unsigned long long queue_add(CUstream stream, Operation operation, unsigned long long awaited)
{
    static unsigned long long last_number;
    Work *work = zeroed(sizeof *work);
    *work = (Work){NULL, stream, ++last_number, awaited, operation};
    *queue_end = work;
    queue_end = &work->next;
    standin_held.queued++;
    return work->number;
}

/* The link to the first work before `end` that keeps order with `stream`. It leads to `end` if there is none. */
static Work **first_ahead(CUstream stream, const Work *end)
{
    Work **link = &queue;
    while (*link != end && !are_ordered((*link)->stream, stream))
        link = &(*link)->next;
    return link;
}

/* The link to something that the work must wait for, or else to that work. */
static Work **blocker_of(const Work *work)
{
    Work **link = first_ahead(work->stream, work);
    if (*link != work)
        return link;
    for (link = &queue; *link != work && (*link)->number != work->awaited;)
        link = &(*link)->next;
    return link;
}

/* Runs the work that `link` leads to or, if that must wait, something that it waits for. */
static void advance(Work **link)
{
    for (Work **ahead; (ahead = blocker_of(*link)) != link;)
        link = ahead;
    Work *work = *link;
    operation_run(&work->operation);
    *link = work->next;
    if (!*link)
        queue_end = link;
    operation_free(&work->operation);
    free(work);
    standin_held.queued--;
}

static bool advance_stream(CUstream stream)
{
    Work **link = first_ahead(stream, NULL);
    if (!*link)
        return false;
    advance(link);
    return true;
}

void queue_finish(CUstream stream)
{
    while (advance_stream(stream))
        continue;
}

static Work **link_to(unsigned long long number)
{
    Work **link = &queue;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    return link;
}

void queue_finish_work(unsigned long long number)
{
    for (Work **link; *(link = link_to(number));)
        advance(link);
}

void queue_drain(void)
{
    while (queue)
        advance(&queue);
}

/* A wait that fails has still outlasted the work, as when a kernel faults. */
CUresult cuStreamSynchronize(CUstream stream)
{
    const CUresult failure = standin_failure(__func__);
    IN_WORKING_CONTEXT;
    stream = stream_of(stream);
    RETURN_ERROR(capture_forbid(stream));
    RETURN_ERROR(check_unsafe_call());
    counts.waits++;
    queue_finish(stream);
    return failure;
}

CUresult cuStreamQuery(CUstream stream)
{
    IN_WORKING_CONTEXT;
    stream = stream_of(stream);
    RETURN_ERROR(capture_forbid(stream));
    RETURN_ERROR(check_unsafe_call());
    return advance_stream(stream) ? NOT_READY : 0;
}

CUresult cuCtxSynchronize(void)
{
    IN_WORKING_CONTEXT;
    RETURN_ERROR(capture_forbid_all());
    counts.waits++;
    queue_drain();
    return 0;
}
