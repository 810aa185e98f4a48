/* Runs a grid. Each thread is a fiber, which runs until it must wait. Blocks start in order, and several are alive
 * at once. The seed picks the next block, the next warp and the order of its lanes, and lets a warp run far ahead
 * of the others, so that code which counts on an order that it did not ask for goes wrong. */
#include "tests/standin/threads.h"

#include <string.h>
#include <sys/mman.h>
#include <xmmintrin.h>

enum { RESIDENT_BLOCKS = 2 * MULTIPROCESSORS, MOST_POLLS = 20000, IEEE_DEFAULTS = 0x1F80 };
#define ALL_LANES UINT32_MAX

struct Running running;
static Block *blocks;
static char *stacks;
static void *scheduler_stack;

/* In a round, each lane of a warp that can run does so once. */
static struct {
    uint32_t pending;
    unsigned rotation, flip;
    bool yielded, polled;
} turn;

/* Saves the registers that a call must keep, and goes on where the stack `to` left off. */
void switch_stack(void **from, void *to);
__asm__(".text\n.hidden switch_stack\n.globl switch_stack\nswitch_stack:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");

static unsigned next_member(uint32_t set, unsigned start)
{
    start %= 32;
    return ((unsigned)__builtin_ctz(set >> start | set << (-start % 32)) + start) % 32;
}

static void run_next_lane(void **from)
{
    if (!turn.pending) {
        switch_stack(from, scheduler_stack);
        return;
    }
    const unsigned lane =
        turn.flip ? 31 - (unsigned)__builtin_clz(turn.pending) : next_member(turn.pending, turn.rotation);
    turn.pending &= ~(1U << lane);
    running.thread = &running.warp->threads[lane];
    switch_stack(from, running.thread->stack_pointer);
}

static void pause_thread(void)
{
    run_next_lane(&running.thread->stack_pointer);
}

static uint32_t own_lane(void)
{
    return 1U << running.thread->index % LANES;
}

static void note_progress(void)
{
    for (int k = 0; k < RESIDENT_BLOCKS; k++)
        blocks[k].polls = 0;
}

static void thread_main(void)
{
    const Launch *launch = running.launch;
    launch->function->entry->run(launch->parameters[0], launch->parameters[1]);
    running.warp->live &= ~own_lane();
    pause_thread();
}

/* ---- What kernels call ---- */

unsigned standin_thread(void)
{
    return running.thread->index;
}

unsigned standin_block(void)
{
    return running.block->index;
}

unsigned standin_threads(void)
{
    return running.launch->threads;
}

unsigned standin_blocks(void)
{
    return running.launch->blocks;
}

void *standin_shared(void)
{
    return running.block->shared;
}

static uint32_t meet(Meeting *meeting, uint32_t *waiting, int vote, int line)
{
    const unsigned place = meeting->count % 2;
    if (!meeting->line) {
        meeting->line = line;
        meeting->vote[place] = 0;
    }
    if (meeting->line != line)
        thread_die("divergence: it waits at line %d, and others at line %d", line, meeting->line);
    if (vote)
        meeting->vote[place] |= own_lane();
    *waiting |= own_lane();
    pause_thread();
    return meeting->vote[place];
}

int standin_sync_block(int vote, int line)
{
    return meet(&running.block->meeting, &running.warp->at_block, vote, line) != 0;
}

unsigned standin_ballot(int vote, int line)
{
    return meet(&running.warp->meeting, &running.warp->at_warp, vote, line);
}

void standin_sync_warp(int line)
{
    running.warp->syncing = true;
    standin_ballot(false, line);
}

const unsigned long long *standin_exchange(unsigned long long word, int line)
{
    unsigned long long *words = running.warp->words[running.warp->meeting.count % 2];
    words[running.thread->index % LANES] = word;
    standin_ballot(false, line);
    return words;
}

void standin_posted(void)
{
    note_progress();
    turn.yielded = true;
    pause_thread();
}

void standin_poll(void)
{
    turn.yielded = turn.polled = true;
    pause_thread();
}

/* ---- The scheduler ---- */

static void end_meeting(Block *block, Meeting *meeting, bool orders_memory)
{
    meeting->line = 0;
    meeting->count++;
    if (orders_memory)
        meeting->synced = ++block->clock;
}

static uint32_t ready_lanes(const Warp *warp)
{
    return warp->live & ~warp->at_warp & ~warp->at_block;
}

static void run_round(Block *block, Warp *warp, uint64_t chance)
{
    running.block = block;
    running.warp = warp;
    turn.pending = ready_lanes(warp);
    turn.rotation = chance % LANES;
    turn.flip = chance / LANES % 2;
    run_next_lane(&scheduler_stack);
    if (warp->at_warp == ALL_LANES) {
        end_meeting(block, &warp->meeting, warp->syncing);
        warp->at_warp = 0;
        warp->syncing = false;
    } else if (warp->at_warp && !ready_lanes(warp)) {
        running.thread = &warp->threads[next_member(warp->at_warp, 0)];
        thread_die("divergence: only lanes %08x reach the warp function at line %d", warp->at_warp,
                   warp->meeting.line);
    }
}

static void run_warp(Block *block, unsigned index)
{
    Warp *warp = &block->warps[index];
    turn.yielded = turn.polled = false;
    for (uint64_t chance = ~0ULL; ready_lanes(warp) && !turn.yielded && chance >> 58;)
        run_round(block, warp, chance = random_word());
    block->polls += turn.polled;
    if (!ready_lanes(warp))
        block->ready &= ~(1U << index);
    if (!warp->live) {
        block->live &= ~(1U << index);
        note_progress();
    }
}

static void run_block_awhile(Block *block)
{
    for (uint64_t turns = 1 + random_word() % 32; turns && block->live; turns--) {
        run_warp(block, next_member(block->ready, (unsigned)(random_word() % (running.launch->threads / LANES))));
        if (block->ready)
            continue;
        end_meeting(block, &block->meeting, true);
        for (unsigned k = 0; k < running.launch->threads / LANES; k++)
            block->warps[k].at_block = 0;
        block->ready = block->live;
    }
}

/* The tops of the stacks are staggered, or they would all fall in one set of the CPU's cache. */
static void start_thread(Thread *thread, unsigned index, size_t stack)
{
    enum { SAVED_REGISTERS = 6 };
    thread->index = index;
    thread->copy_count = 0;
    thread->stack = stacks + stack * STACK_BYTES;
    uintptr_t *top = (uintptr_t *)(thread->stack + STACK_BYTES - index % LANES * 64) - 2;
    top[-1] = 0; /* The frame pointer, which ends a backtrace. */
    top[0] = (uintptr_t)thread_main;
    thread->stack_pointer = top - SAVED_REGISTERS;
}

static void start_block(Block *block, unsigned index)
{
    const Launch *launch = running.launch;
    block->index = index;
    block->live = block->ready = ALL_LANES >> (MOST_WARPS - launch->threads / LANES);
    block->meeting.synced = block->clock = 1;
    fill_with_garbage(block->shared, launch->shared_bytes);
    memset(block->read, 0, launch->shared_bytes * sizeof(Touch));
    memset(block->written, 0, launch->shared_bytes * sizeof(Touch));
    for (unsigned k = 0; k < launch->threads; k++) {
        Warp *warp = &block->warps[k / LANES];
        warp->live = ALL_LANES;
        warp->meeting.synced = 0;
        start_thread(&warp->threads[k % LANES], k, (size_t)(block - blocks) * MOST_WARPS * LANES + k);
    }
}

static void check_for_deadlock(void)
{
    for (int k = 0; k < RESIDENT_BLOCKS; k++)
        if (blocks[k].live && blocks[k].polls < MOST_POLLS)
            return;
    for (Block *block = blocks; block < blocks + RESIDENT_BLOCKS; block++)
        if (block->live && block->index <= running.block->index)
            running.block = block;
    running.warp = &running.block->warps[next_member(running.block->ready, 0)];
    running.thread = &running.warp->threads[next_member(ready_lanes(running.warp), 0)];
    thread_die("deadlock: every running block waits for a word that none of them posts");
}

static void *reserve(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        die("cannot reserve memory for threads: %m");
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

void run_grid(const Launch *launch)
{
    if (!blocks)
        blocks = reserve(RESIDENT_BLOCKS * sizeof *blocks);
    if (!stacks)
        stacks = reserve((size_t)RESIDENT_BLOCKS * MOST_WARPS * LANES * STACK_BYTES);
    const unsigned host_modes = _mm_getcsr();
    _mm_setcsr(IEEE_DEFAULTS);
    running.launch = launch;
    const unsigned places = launch->blocks < RESIDENT_BLOCKS ? launch->blocks : RESIDENT_BLOCKS;
    for (unsigned started = 0, ended = 0; ended < launch->blocks;) {
        Block *block = &blocks[random_word() % places];
        if (!block->live && started < launch->blocks)
            start_block(block, started++);
        if (!block->live)
            continue;
        run_block_awhile(block);
        if (!block->live)
            ended++;
        if (block->polls >= MOST_POLLS)
            check_for_deadlock();
    }
    _mm_setcsr(host_modes);
}
