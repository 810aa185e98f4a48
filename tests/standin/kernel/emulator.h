/* What a compiled kernel and the emulator know of each other. Read as C and as C++. */
#pragma once

/* Each entry point NAME has one, as `standin_entry_NAME`. */
typedef struct {
    const char *name;
    unsigned most_threads;
    unsigned parameter_bytes[2];
    void (*run)(const void *first, const void *second);
    const char *image, *image_end; /* The module in memory, where its constants are. */
} EntryPoint;

/* The running thread's position in the grid. */
unsigned standin_thread(void);
unsigned standin_threads(void);
unsigned standin_block(void);
unsigned standin_blocks(void);
void *standin_shared(void);

/* Barriers and warp collectives. All threads must come from the same `line`. */
int standin_sync_block(int vote, int line);
void standin_sync_warp(int line);
/* Returns the words of all 32 lanes, which last until this thread's next exchange. It orders no memory. */
const unsigned long long *standin_exchange(unsigned long long word, int line);
unsigned standin_ballot(int vote, int line);

/* These let other warps and blocks run: after a write that they may wait for, and while waiting for theirs. */
void standin_posted(void);
void standin_poll(void);

/* Checks an atomic access, which the caller then makes unchecked. */
void standin_atomic(const void *at, unsigned bytes);
void standin_copy_async(void *to, const void *from, unsigned bytes);
void standin_await_copies(void);
void standin_set_conditional(unsigned long long handle, int value);
/* Fails the test, unless `holds`. */
void standin_require(int holds, const char *complaint);
