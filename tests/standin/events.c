/* Events. One marks a place in a stream's queue or, if the stream is being captured, in its graph. */
#include "tests/standin/work.h"

struct CUevent_st {
    unsigned long long work_number; /* 0 unless it was last recorded in a queue. */
    CapturePoint point;
    unsigned long long context_id; /* 0 once it is destroyed. */
    CUevent older;
};

/* They are kept, so that the use of a dead one shows. */
static CUevent events;

static void require_live(CUevent event)
{
    if (event->context_id != primary_id)
        die("an event is used after it was destroyed, or after a reset");
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    FALLIBLE;
    (void)flags;
    *event = zeroed(sizeof **event);
    **event = (struct CUevent_st){.context_id = primary_id, .older = events};
    events = *event;
    standin_held.events++;
    return 0;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    IN_CONTEXT;
    require_live(event);
    node_set_clear(&event->point.nodes);
    event->context_id = 0;
    standin_held.events--;
    return broken;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    FALLIBLE;
    require_live(event);
    stream = stream_of(stream);
    if (stream->capture) {
        event->work_number = 0;
        return capture_mark(stream, &event->point);
    }
    RETURN_ERROR(capture_forbid(stream));
    event->point.capture_id = 0;
    event->work_number = queue_add(stream, (Operation){.kind = MARKER}, 0);
    return 0;
}

CUresult cuEventSynchronize(CUevent event)
{
    FALLIBLE;
    require_live(event);
    if (event->point.capture_id)
        die("%s: the event was recorded in a capture", __func__);
    RETURN_ERROR(check_unsafe_call());
    counts.waits++;
    queue_finish_work(event->work_number);
    return 0;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    FALLIBLE;
    require_live(event);
    stream = stream_of(stream);
    if (flags)
        return INVALID_VALUE;
    /* An event that was never recorded holds nothing up, even in a capture. */
    if (stream->capture && !event->point.capture_id && !event->work_number)
        return 0;
    if (stream->capture || event->point.capture_id)
        return capture_follow(stream, &event->point);
    RETURN_ERROR(capture_forbid(stream));
    queue_add(stream, (Operation){.kind = MARKER}, event->work_number);
    return 0;
}
