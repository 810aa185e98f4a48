#include "lib/route/route.h"

static size_t bytes_on(const Buffer *buffer, Side side)
{
    return is_on_side(buffer->side, side) ? whole_blocks(buffer->bytes) : 0;
}

/* Returns the bytes that the temporaries take. Unless `bases` is NULL, it receives their places from `start` on. */
static size_t lay_out(const Job *job, Side side, char **bases, uintptr_t start)
{
    /* First come those that last for the whole job. */
    size_t lasting = 0;
    for (const Buffer *buffer = job->buffers.temporaries; buffer; buffer = buffer->next) {
        if (buffer->scope)
            continue;
        if (bases)
            bases[buffer->index] = (char *)(start + lasting);
        lasting = saturating_add(lasting, bytes_on(buffer, side));
    }

    /* Each scope starts again after them. Its temporaries are neighbours in the list. */
    size_t total = lasting;
    size_t end = lasting;
    size_t scope = 0;
    for (const Buffer *buffer = job->buffers.temporaries; buffer; buffer = buffer->next) {
        if (!buffer->scope)
            continue;
        if (buffer->scope != scope)
            end = lasting;
        scope = buffer->scope;
        if (bases)
            bases[buffer->index] = (char *)(start + end);
        end = saturating_add(end, bytes_on(buffer, side));
        total = larger(total, end);
    }
    return total;
}

size_t temporary_bytes(const Job *job, Side side)
{
    return lay_out(job, side, NULL, 0);
}

char *place_temporaries(const Job *job, Side side, char **bases, char *memory)
{
    /* Where all are empty, `memory` may be NULL. */
    const uintptr_t start = (uintptr_t)memory;
    return (char *)(start + (job->buffers.temporaries ? lay_out(job, side, bases, start) : 0));
}
