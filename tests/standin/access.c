/* Checks every access that a kernel makes: that it lies in memory which the thread may use, is aligned, and does
 * not race with another thread's in shared memory. kernel/build.sh has the compiler call the hooks here. */
#include "tests/standin/threads.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { READ, WRITE, ATOMIC } Access;
static const char *const verbs[] = {"reads", "writes", "updates"};

static bool is_within(const void *at, size_t bytes, const void *start, size_t room)
{
    return fits((ptrdiff_t)((uintptr_t)at - (uintptr_t)start), bytes, room);
}

/* Follows the frame pointers, from here or from where the thread paused. */
static void print_backtrace(void *const *frame)
{
    enum { SAVED_FRAME_POINTER = 5, MOST_FRAMES = 16 };
    const Thread *thread = running.thread;
    const EntryPoint *entry = running.launch->function->entry;
    if (!is_within(frame, 1, thread->stack, STACK_BYTES))
        frame = (void **)thread->stack_pointer + SAVED_FRAME_POINTER;
    size_t offsets[MOST_FRAMES];
    size_t count = 0;
    for (; count < MOST_FRAMES && is_within(frame, 2 * sizeof *frame, thread->stack, STACK_BYTES); frame = frame[0])
        if (is_within(frame[1], 1, entry->image, (size_t)(entry->image_end - entry->image)))
            offsets[count++] = (size_t)((char *)frame[1] - 1 - entry->image);
    if (count)
        print_source_lines(running.launch->function->folder, offsets, count);
}

void thread_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "stand-in: %s, block %u of %u, thread %u: ", running.launch->function->entry->name,
            running.block->index, running.launch->blocks, running.thread->index);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    print_backtrace(__builtin_frame_address(0));
    die("the seed is %llu, and the text is %s/kernel.cu", seed, running.launch->function->folder);
}

void standin_require(int holds, const char *complaint)
{
    if (!holds)
        thread_die("%s", complaint);
}

static void check_order(Touch other, Access access, size_t offset)
{
    const uint32_t time = other >> THREAD_BITS;
    const uint32_t thread = other % (1 << THREAD_BITS);
    if (thread == running.thread->index)
        return;
    if (thread / LANES == running.thread->index / LANES && time < running.warp->meeting.synced)
        return;
    thread_die("race: it %s byte %zu of shared memory, which thread %u %s with no barrier between", verbs[access],
               offset, thread, access == WRITE ? "read" : "wrote");
}

/* Two writes are no race by themselves, since they may store one value. Nor are two atomics. */
static void check_shared(size_t offset, size_t bytes, Access access)
{
    Block *block = running.block;
    const Touch now = block->clock << THREAD_BITS | running.thread->index;
    const Touch synced = block->meeting.synced << THREAD_BITS;
    const Touch *others = access == WRITE ? block->read : block->written;
    Touch *own = access == READ ? block->read : block->written;
    if (access == ATOMIC)
        return;
    for (size_t k = offset; k < offset + bytes; k++) {
        if (others[k] >= synced && others[k] != now)
            check_order(others[k], access, k);
        own[k] = now;
    }
}

static void check_elsewhere(const void *at, size_t bytes, Access access)
{
    const Launch *launch = running.launch;
    const EntryPoint *entry = launch->function->entry;
    if (access == READ && (is_within(at, bytes, entry->image, (size_t)(entry->image_end - entry->image)) ||
                           is_within(at, bytes, launch->parameters[0], entry->parameter_bytes[0]) ||
                           is_within(at, bytes, launch->parameters[1], entry->parameter_bytes[1])))
        return;
    ptrdiff_t offset;
    const Allocation *allocation = allocation_near(at, &offset);
    if (allocation && allocation->kind == FREE)
        thread_die("it %s memory that was freed", verbs[access]);
    if (allocation)
        thread_die("overrun: it %s %zu bytes at offset %td of an allocation of %zu", verbs[access], bytes, offset,
                   allocation->bytes);
    offset = (ptrdiff_t)((uintptr_t)at - (uintptr_t)running.block->shared);
    if (labs(offset) < 2L * MOST_SHARED_BYTES)
        thread_die("overrun: it %s %zu bytes at offset %td of shared memory, which has %u", verbs[access], bytes,
                   offset, launch->shared_bytes);
    thread_die("it %s %zu bytes at %p, which is not device memory", verbs[access], bytes, at);
}

__attribute__((always_inline)) static inline void check(const void *at, size_t bytes, Access access)
{
    if ((uintptr_t)at - (uintptr_t)running.thread->stack < STACK_BYTES)
        return;
    ptrdiff_t offset;
    const Allocation *allocation = allocation_near(at, &offset);
    if (allocation && fits(offset, bytes, allocation->bytes))
        return;
    if (is_within(at, bytes, running.block->shared, running.launch->shared_bytes))
        check_shared((size_t)((const char *)at - running.block->shared), bytes, access);
    else if (bytes)
        check_elsewhere(at, bytes, access);
}

static void check_aligned(const void *at, unsigned bytes, Access access)
{
    if ((uintptr_t)at % bytes)
        thread_die("misaligned: it %s %u bytes at %p", verbs[access], bytes, at);
    check(at, bytes, access);
}

void standin_atomic(const void *at, unsigned bytes)
{
    check_aligned(at, bytes, ATOMIC);
}

/* Until the copy lands, its place holds garbage. */
void standin_copy_async(void *to, const void *from, unsigned bytes)
{
    Thread *thread = running.thread;
    ptrdiff_t offset;
    check_aligned(from, bytes, READ);
    check_aligned(to, bytes, WRITE);
    standin_require(allocation_near(from, &offset) &&
                        is_within(to, bytes, running.block->shared, MOST_SHARED_BYTES),
                    "an asynchronous copy is not from device memory to shared memory");
    fill_with_garbage(to, bytes);
    if (thread->copy_count == thread->copy_room) {
        thread->copy_room = 2 * thread->copy_room + 16;
        thread->copies = reallocarray(thread->copies, thread->copy_room, sizeof(Copy));
        if (!thread->copies)
            die("out of host memory");
    }
    thread->copies[thread->copy_count++] = (Copy){to, from, bytes};
}

void standin_await_copies(void)
{
    Thread *thread = running.thread;
    for (const Copy *copy = thread->copies; copy < thread->copies + thread->copy_count; copy++) {
        check(copy->to, copy->bytes, WRITE);
        memcpy(copy->to, copy->from, copy->bytes);
    }
    thread->copy_count = 0;
}

/* ---- The hooks, by the names that the linker gives them ---- */

#define HOOK(result, name, parameters) \
    EXPORTED result hook_##name parameters __asm__("__wrap_" #name); \
    result hook_##name parameters

// clang-format off
#define SIZED_HOOKS(size, bytes, ...) \
    HOOK(void, __asan_load##size, (__VA_ARGS__)) { check(at, bytes, READ); } \
    HOOK(void, __asan_store##size, (__VA_ARGS__)) { check(at, bytes, WRITE); }
SIZED_HOOKS(1, 1, void *at)
SIZED_HOOKS(2, 2, void *at)
SIZED_HOOKS(4, 4, void *at)
SIZED_HOOKS(8, 8, void *at)
SIZED_HOOKS(16, 16, void *at)
SIZED_HOOKS(N, bytes, void *at, size_t bytes)
// clang-format on

HOOK(void, __asan_handle_no_return, (void))
{
}

HOOK(void, __ubsan_handle_type_mismatch_v1_abort, (const void *details, void *at))
{
    (void)details;
    thread_die("misaligned: it uses %p as a type that needs more alignment", at);
}

HOOK(void *, memcpy, (void *to, const void *from, size_t bytes))
{
    check(from, bytes, READ);
    check(to, bytes, WRITE);
    return memmove(to, from, bytes);
}

HOOK(void *, memset, (void *to, int value, size_t bytes))
{
    check(to, bytes, WRITE);
    return memset(to, value, bytes);
}
