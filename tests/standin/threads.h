/* The emulator's threads, warps and blocks. */
#ifndef TESTS_STANDIN_THREADS_H
#define TESTS_STANDIN_THREADS_H

#include "tests/standin/internal.h"

enum { LANES = 32, MOST_WARPS = 32, STACK_BYTES = 640 << 10 };

typedef struct {
    void *to;
    const void *from;
    unsigned bytes;
} Copy;

typedef struct {
    void *stack_pointer;
    char *stack; /* Its lowest address. */
    unsigned index;
    Copy *copies; /* Started, and not yet awaited. */
    size_t copy_count, copy_room;
} Thread;

/* Where a group's threads wait for each other. */
typedef struct {
    int line;         /* Of the call, while any of them waits. Else 0. */
    unsigned count;   /* Of the meetings so far. Results alternate between two places, since the first thread to */
    uint32_t vote[2]; /* leave one meeting may reach the next before the last has left. */
    uint32_t synced;  /* The block's clock at the last meeting that ordered memory. */
} Meeting;

typedef struct {
    uint32_t live, at_warp, at_block; /* Sets of lanes: those that have not returned, and those that wait. */
    Meeting meeting;
    bool syncing;
    unsigned long long words[2][LANES];
    Thread threads[LANES];
} Warp;

/* Who touched a byte of shared memory last, and when: the block's clock above THREAD_BITS bits of thread. */
typedef uint32_t Touch;
enum { THREAD_BITS = 10 };

typedef struct {
    unsigned index;
    uint32_t live, ready; /* Sets of warps. */
    uint32_t clock;
    Meeting meeting;
    size_t polls; /* Turns that it has spent waiting since anything happened in the grid. */
    Warp warps[MOST_WARPS];
    Touch read[MOST_SHARED_BYTES], written[MOST_SHARED_BYTES];
    _Alignas(128) char shared[MOST_SHARED_BYTES];
} Block;

/* What runs now. */
extern struct Running {
    const Launch *launch;
    Block *block;
    Warp *warp;
    Thread *thread;
} running;

/* Fails the test with the running thread's place in the grid and in the source. */
PRINTF_LIKE(1) _Noreturn void thread_die(const char *format, ...);

#endif
