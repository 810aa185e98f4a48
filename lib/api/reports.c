/* What a context tells of a thread's last call. The text is that thread's own copy, which no other overwrites. */
#include "lib/context/reports.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/cuda/runtime/device.h"

const char *rj_error_message(const rj_context *rj)
{
    if (!rj)
        return orphan_message();
    rj_context *context = (rj_context *)rj;
    lock_take(&context->lock);
    Caller *caller = own_caller(context);
    if (!caller->has_failed)
        snprintf(caller->message, sizeof caller->message, "%s",
                 context->last_failed ? context->last_failed->message : "");
    lock_give(&context->lock);
    return caller->message;
}

/* Whose last algorithm a thread is told of. */
static const Caller *reporter_for(const rj_context *rj, const Caller *caller)
{
    return caller->report.job.algorithm || !rj->last_reported ? caller : rj->last_reported;
}

rj_route rj_last_route(const rj_context *rj)
{
    if (!rj)
        return RJ_ROUTE_NONE;
    rj_context *context = (rj_context *)rj;
    lock_take(&context->lock);
    const rj_route route = reporter_for(context, own_caller(context))->report.route;
    lock_give(&context->lock);
    return route;
}

PRINTF_LIKE(2) static void say(Caller *to, const char *format, ...)
{
    const size_t length = strlen(to->explanation);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->explanation + length, sizeof to->explanation - length, format, arguments);
    va_end(arguments);
}

static void say_route(Caller *to, const Report *report, int device)
{
    if (report->route == RJ_ROUTE_CPU) {
        say(to, " on the CPU, because %s", report->why);
        return;
    }
    if (report->architecture)
        say(to, " for sm_%d", report->architecture);
    else
        say(to, " on the GPU (%s)", device_name(device));
    if (report->route == RJ_ROUTE_COMPILED)
        say(to, ", compiled now in %.0f ms", 1e3 * report->compile_seconds);
    else
        say(to, ", %s", report->route == RJ_ROUTE_CACHED ? "cached" : "precompiled");
}

static void say_plan(Caller *to, const Report *report, int device)
{
    say(to, "%zu call%s", report->call_count, report->call_count == 1 ? "" : "s");
    if (report->why) {
        say(to, " made one by one, because %s", report->why);
        return;
    }
    say(to, " as one CUDA graph%s", report->loops_on_device ? " that loops" : "");
    say_route(to, report, device);
}

static void say_job(Caller *to, const Report *report, int device)
{
    say(to, "%s", report->job.step_count ? "" : "nothing to do");
    for (size_t k = 0; k < report->job.step_count; k++)
        say(to, "%s%s", k ? ", " : "", primitive_name(report->job.primitives[k]));
    if (report->job.step_count)
        say(to, " of %zu element%s", report->job.length, report->job.length == 1 ? "" : "s");
    if (report->recorded)
        say(to, ", recorded into a plan");
    else
        say_route(to, report, device);
}

static void say_report(Caller *to, const Report *report, int device)
{
    say(to, "%s%s: ", report->dry ? "dry run of " : "", report->job.algorithm);
    (report->is_of_plan ? say_plan : say_job)(to, report, device);
    if (report->captured)
        say(to, "; captured into a graph");
    if (report->lifted && report->route != RJ_ROUTE_CPU)
        say(to, "; a function was translated from its machine code");
    if (report->rounds && report->route != RJ_ROUTE_CPU)
        say(to, ", and read %s memory in %zu round%s",
            report->read_device && !report->read_host ? "device" : "host", report->rounds,
            report->rounds == 1 ? "" : "s");
    if (report->pieces && report->route != RJ_ROUTE_CPU)
        say(to, "; in %zu pieces, for lack of device memory", report->pieces);
    if (report->copied_bytes)
        say(to, "; %zu bytes copied between host and device", report->copied_bytes);
}

/* The line is made only now, so that calls which nobody asks about do not pay for it. */
const char *rj_explain(const rj_context *rj)
{
    static const char no_call[] = "no algorithm has been called";
    if (!rj)
        return no_call;
    rj_context *context = (rj_context *)rj;
    lock_take(&context->lock);
    Caller *caller = own_caller(context);
    const Caller *reporter = reporter_for(context, caller);
    caller->explanation[0] = '\0';
    if (!reporter->report.job.algorithm)
        say(caller, no_call);
    else if (reporter->report.route == RJ_ROUTE_NONE && !reporter->report.recorded)
        say(caller, "failed: %s", reporter->message);
    else
        say_report(caller, &reporter->report, context->device);
    lock_give(&context->lock);
    return caller->explanation;
}
