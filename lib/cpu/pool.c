#include "lib/cpu/pool.h"

#include <stdlib.h>

#include "lib/context/scratch.h"

static struct Cpu *take_pool(rj_context *context)
{
    return atomic_exchange(&context->cpu, NULL);
}

static void free_pool(struct Cpu *pool)
{
    if (pool && pool->source.allocate)
        allocator_give_back(&pool->source, pool, pool->bytes, NULL);
    else
        free(pool);
}

static void *take_from_malloc(size_t bytes, Fault *fault)
{
    void *memory = bytes < PTRDIFF_MAX / 2 ? aligned_alloc(BLOCK_ALIGNMENT, bytes) : NULL;
    if (memory)
        ask_for_huge_pages(memory, bytes);
    else
        fault_set(fault, RJ_ERROR_MEMORY,
                  "out of host memory, needing %zu bytes of scratch; free some, or pass less at a time", bytes);
    return memory;
}

static void *take_from_user(const rj_context *context, const rj_allocator *source, size_t bytes, Fault *fault)
{
    void *memory = allocator_take(source, bytes, NULL, fault);
    if (!memory || context->host_reaches(memory))
        return memory;
    fault_set(fault, RJ_ERROR_ARGUMENT, "allocator: what it gave is not host memory; for RJ_CPU, allocate there");
    allocator_give_back(source, memory, bytes, NULL);
    return NULL;
}

static struct Cpu *new_pool(const rj_context *context, rj_allocator source, size_t bytes, Fault *fault)
{
    struct Cpu *pool =
        source.allocate ? take_from_user(context, &source, bytes, fault) : take_from_malloc(bytes, fault);
    if (!pool)
        return NULL;
    pool->bytes = bytes;
    pool->source = source;
    return pool;
}

Borrowed borrow_pool(rj_context *context, size_t bytes, Fault *fault)
{
    if (atomic_exchange(&context->cpu_is_lent, true))
        return (Borrowed){new_pool(context, (rj_allocator){0}, bytes, fault), false};
    struct Cpu *pool = take_pool(context);
    if (pool && pool->bytes >= bytes)
        return (Borrowed){pool, true};

    free_pool(pool);
    lock_take(&context->lock);
    const rj_allocator source = context->cpu_allocator;
    lock_give(&context->lock);
    return (Borrowed){new_pool(context, source, bytes, fault), true};
}

/* Only the call that has borrowed the context's pool puts one there, so the place is still empty. */
void return_pool(rj_context *context, Borrowed borrowed)
{
    if (!borrowed.is_contexts) {
        free_pool(borrowed.pool);
        return;
    }
    atomic_store_explicit(&context->cpu, borrowed.pool, memory_order_release);
    atomic_store_explicit(&context->cpu_is_lent, false, memory_order_release);
}

bool cpu_reserve(rj_context *context, size_t bytes, Fault *fault)
{
    const Borrowed borrowed = borrow_pool(context, whole_blocks(bytes), fault);
    return_pool(context, borrowed);
    return borrowed.pool;
}

void cpu_release(rj_context *context)
{
    free_pool(take_pool(context));
}
