/* Text follows a pointer unchecked. That is the fast way to device memory, but a pointer to the host's would fault,
 * and ruin the CUDA context. Machine code can follow any pointer, in rounds, on copies of what it leads to.
 *
 * So text needs evidence that it is safe: the pointers that are found in the call's data all lead to the device.
 * If none is found, or some of each kind, the machine code runs, and shows which are really followed. The context
 * keeps what it has learnt, which spares later calls that trial, and lets asynchronous ones go without samples. */
#include "lib/dispatch/forms.h"

/* ---- What the context has learnt ---- */

/* The context's lock must be held. */
static Precedent *find_precedent(const Run *run)
{
    rj_context *context = run->context;
    for (size_t k = 0; k < smaller(context->precedent_count, MOST_PRECEDENTS); k++)
        if (context->precedents[k].followers_hash == run->job->followers_hash)
            return &context->precedents[k];
    return NULL;
}

static Precedent recall(const Run *run)
{
    lock_take(&run->context->lock);
    const Precedent *kept = find_precedent(run);
    const Precedent precedent = kept ? *kept : (Precedent){0};
    lock_give(&run->context->lock);
    return precedent;
}

/* One pointer to the host outweighs all that went before. */
static void remember(const Run *run, Pointees finding, bool led_to_host)
{
    rj_context *context = run->context;
    lock_take(&context->lock);
    Precedent *kept = find_precedent(run);
    const unsigned earlier = kept ? kept->safe_findings : 0;
    if (!kept)
        kept = &context->precedents[context->precedent_count++ % MOST_PRECEDENTS];
    *kept = (Precedent){run->job->followers_hash, led_to_host ? 0 : earlier | 1U << finding, led_to_host};
    lock_give(&context->lock);
}

void learn_from_code(const Run *run, Choice choice, bool is_needless)
{
    if (run->report->dry)
        return;
    if (choice.form == AS_CODE || run->report->read_host)
        remember(run, choice.finding, true);
    else if (is_needless)
        remember(run, choice.finding, false);
}

/* ---- The choice ---- */

static bool has_device_arrays(const Run *run)
{
    return uses_memory(run, IN_DEVICE_MEMORY) || uses_memory(run, IN_MANAGED_MEMORY);
}

Choice choose_form(const Run *run)
{
    const Precedent precedent = recall(run);
    const bool is_trusted = precedent.safe_findings;
    const Depth depth = is_trusted ? TO_FIRST_POINTER : TO_FIRST_HOST_POINTER;

    /* The cheapest evidence comes first. */
    Pointees finding = pointees_of_host_data(run, depth);
    if (finding == POINTEES_ON_HOST || run->report->dry)
        return (Choice){finding == POINTEES_ON_HOST ? AS_CODE : AS_TEXT, finding};
    if (finding == POINTEES_ON_DEVICE && is_trusted)
        return (Choice){AS_TEXT, finding};

    /* An asynchronous call waits for samples only if it has nothing else to go by. */
    const bool blocks = !run->is_async || uses_memory(run, IN_HOST_MEMORY);
    const bool has_hint = is_trusted || (finding == POINTEES_ON_DEVICE && !precedent.led_to_host);
    const bool is_sampled = sample_pointees(run, depth, blocks || !has_hint, &finding);
    if (finding == POINTEES_ON_HOST)
        return (Choice){AS_CODE, finding};
    if (finding == POINTEES_ON_DEVICE && is_sampled) {
        remember(run, finding, false);
        return (Choice){AS_TEXT, finding};
    }

    /* The evidence is mixed, or some is missing. */
    const bool has_passed_trial = precedent.safe_findings >> finding & 1;
    const bool follows_hint = has_hint && finding != POINTEES_ON_BOTH && has_device_arrays(run);
    return (Choice){has_passed_trial || follows_hint ? AS_TEXT : ON_TRIAL, finding};
}
