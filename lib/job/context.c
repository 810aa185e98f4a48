#include "lib/job/context.h"

#include <stdlib.h>

void *host_allocate(rj_context *context, size_t bytes)
{
    if (bytes > PTRDIFF_MAX) return NULL;
    bytes = round_up(bytes, BLOCK_ALIGNMENT);
    void *memory = aligned_alloc(BLOCK_ALIGNMENT, bytes);
    if (memory || !context->cpu) return memory;
    context->release_cpu(context);
    return aligned_alloc(BLOCK_ALIGNMENT, bytes);
}
