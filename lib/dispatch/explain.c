/* What a context says of its last call. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/cuda/cuda.h"

const char *rj_error_message(const rj_context *rj)
{
    return rj ? rj->message : orphan_message();
}

rj_route rj_last_route(const rj_context *rj)
{
    return rj ? rj->report.route : RJ_ROUTE_NONE;
}

PRINTF_LIKE(2) static void say(rj_context *context, const char *format, ...)
{
    const size_t length = strlen(context->explanation);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->explanation + length, sizeof context->explanation - length, format, arguments);
    va_end(arguments);
}

static void say_route(rj_context *context, const Report *report)
{
    if (report->route == RJ_ROUTE_CPU) {
        say(context, " on the CPU, because %s", report->why);
        return;
    }
    if (report->architecture)
        say(context, " for sm_%d", report->architecture);
    else
        say(context, " on the GPU (%s)", cuda_device_name(context));
    if (report->route == RJ_ROUTE_COMPILED)
        say(context, ", compiled now in %.0f ms", 1e3 * report->compile_seconds);
    else
        say(context, ", %s", report->route == RJ_ROUTE_CACHED ? "cached" : "precompiled");
}

const char *rj_explain(const rj_context *rj)
{
    if (!rj || !rj->report.algorithm) return "no algorithm has been called";
    /* The line is made only now, so that calls which nobody asks about do not pay for it. */
    rj_context *context = (rj_context *)rj;
    const Report *report = &context->report;
    context->explanation[0] = '\0';
    if (report->route == RJ_ROUTE_NONE) return say(context, "failed: %s", context->message), context->explanation;
    say(context, "%s%s: %s", report->dry ? "dry run of " : "", report->algorithm,
        report->step_count ? "" : "nothing to do");
    for (size_t k = 0; k < report->step_count; k++)
        say(context, "%s%s", k ? ", " : "", primitive_name(report->steps[k]));
    if (report->step_count) say(context, " of %zu element%s", report->length, report->length == 1 ? "" : "s");
    say_route(context, report);
    if (report->lifted && report->route != RJ_ROUTE_CPU)
        say(context, "; a function was translated from its machine code");
    if (report->copied_bytes) say(context, "; %zu bytes copied between host and device", report->copied_bytes);
    return context->explanation;
}
