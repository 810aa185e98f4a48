#include "lib/route/route.h"

size_t temporary_bytes(const Job *job, Side side)
{
    size_t bytes = 0;
    for (const Buffer *buffer = job->buffers.temporaries; buffer; buffer = buffer->next)
        if (is_on_side(buffer->side, side))
            bytes = saturating_add(bytes, whole_blocks(buffer->bytes));
    return bytes;
}

char *place_temporaries(const Job *job, Side side, char **bases, char *memory)
{
    /* Where all are empty, `memory` may be NULL. */
    uintptr_t at = (uintptr_t)memory;
    for (const Buffer *buffer = job->buffers.temporaries; buffer; buffer = buffer->next) {
        bases[buffer->index] = (char *)at;
        at += is_on_side(buffer->side, side) ? whole_blocks(buffer->bytes) : 0;
    }
    return (char *)at;
}
