#include "lib/context/reports.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/core/log.h"

Caller *own_caller(rj_context *rj)
{
    const pthread_t self = pthread_self();
    for (Caller *caller = rj->callers; caller; caller = caller->next)
        if (pthread_equal(caller->thread, self))
            return caller;

    Caller *caller = rj->callers ? calloc(1, sizeof *caller) : &rj->first_caller;
    if (!caller)
        return &rj->first_caller;
    caller->thread = self;
    caller->next = rj->callers;
    rj->callers = caller;
    return caller;
}

static void keep_fault(rj_context *rj, Caller *caller, const Fault *fault, const char *function)
{
    fault_report(fault, function, caller->message);
    caller->has_failed = true;
    rj->last_failed = caller;
}

rj_status report_fault(rj_context *rj, const Fault *fault, const char *function)
{
    if (!rj || !fault->status)
        return fault_report(fault, function, orphan_message());
    lock_take(&rj->lock);
    keep_fault(rj, own_caller(rj), fault, function);
    lock_give(&rj->lock);
    return fault->status;
}

rj_status report_call(rj_context *rj, const Report *report, bool why_is_brief, const Fault *fault)
{
    if (!rj)
        return report_fault(NULL, fault, report->job.algorithm);
    lock_take(&rj->lock);
    Caller *caller = own_caller(rj);
    caller->report = *report;
    if (fault->status) {
        caller->report.route = RJ_ROUTE_NONE;
        caller->report.recorded = false;
        keep_fault(rj, caller, fault, report->job.algorithm);
    } else if (why_is_brief) {
        snprintf(caller->why, sizeof caller->why, "%s", report->why);
        caller->report.why = caller->why;
    }
    rj->last_reported = caller;
    lock_give(&rj->lock);
    if (rj->logs)
        log_line("%s", rj->explain(rj));
    return fault->status;
}

void add_report(Report *whole, const Report *part)
{
    if (part->route > whole->route)
        whole->route = part->route;
    whole->copied_bytes += part->copied_bytes;
    whole->rounds += part->route == RJ_ROUTE_CPU ? 0 : part->rounds;
    whole->compile_seconds += part->compile_seconds;
    whole->lifted |= part->lifted && part->route != RJ_ROUTE_CPU;
    whole->read_host |= part->read_host;
    whole->read_device |= part->read_device;
    whole->captured |= part->captured;
}

void forget_reports(rj_context *rj)
{
    lock_take(&rj->lock);
    for (Caller *caller = rj->callers; caller; caller = caller->next) {
        caller->report = (Report){0};
        caller->has_failed = false;
    }
    rj->last_reported = NULL;
    rj->last_failed = NULL;
    lock_give(&rj->lock);
}

/* The first is the last of the list. */
void free_reports(rj_context *rj)
{
    while (rj->callers && rj->callers != &rj->first_caller) {
        Caller *caller = rj->callers;
        rj->callers = caller->next;
        free(caller);
    }
}
