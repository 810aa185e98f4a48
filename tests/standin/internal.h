/* What the stand-in's files share. */
#ifndef TESTS_STANDIN_INTERNAL_H
#define TESTS_STANDIN_INTERNAL_H

#include "tests/standin/standin.h"

#pragma GCC visibility push(default)
#include "tests/standin/kernel/emulator.h"
#pragma GCC visibility pop

#define EXPORTED __attribute__((visibility("default")))

/* ---- driver.c ---- */

/* Holds the stand-in's one lock to the end of the scope. */
#define LOCKED __attribute__((cleanup(standin_unlock), unused)) const int locked = standin_lock(__func__)
/* Starts a driver function that needs a current context. */
#define IN_CONTEXT \
    LOCKED; \
    require_context(__func__)
/* Starts one that does nothing once the driver is broken. */
#define IN_WORKING_CONTEXT \
    IN_CONTEXT; \
    if (broken) \
    return broken
/* Starts one that standin_fail_after() counts, too. */
#define FALLIBLE \
    const CUresult failure = standin_failure(__func__); \
    if (failure || broken) \
        return failure ? failure : broken; \
    IN_CONTEXT
/* Returns the call's result, if that is an error. */
#define RETURN_ERROR(call) \
    do { \
        const CUresult error_ = (call); \
        if (error_) \
            return error_; \
    } while (0)
/* Adds an item to an array on the heap. */
#define APPEND(array, count, item) \
    do { \
        (array) = resized(array, ((count) + 1) * sizeof *(array)); \
        (array)[(count)++] = (item); \
    } while (0)

EXPORTED int standin_lock(const char *call);
EXPORTED void standin_unlock(const int *locked);
EXPORTED extern StandinUsage standin_held;
extern StandinCounts counts;
/* Runs a function of the program's that must not call the driver. `role` names it in the message if it does. */
void call_back(const char *role, void (*function)(void *), void *argument);
void forbid_in_callback(const char *call);
/* Whether RAMJET_STANDIN_PLAY names this broken set-up. */
EXPORTED bool is_playing(const char *set_up);
CUresult check_device(int ordinal);
/* Whether the driver that is played has conditional nodes. */
bool has_conditionals(void);
void require_conditionals(const char *call);

typedef struct {
    int architecture; /* 90 for sm_90 */
    int most_shared_bytes;
} Device;

enum { MULTIPROCESSORS = 4, DEFAULT_SHARED_BYTES = 48 << 10, MOST_SHARED_BYTES = 227 << 10 };
extern Device device;
extern unsigned long long seed;

/* Fails the test: prints the message and aborts. */
PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);
void *zeroed(size_t bytes);
void *resized(void *memory, size_t bytes);
uint64_t random_word(void);
void fill_with_garbage(void *at, size_t bytes);

/* ---- contexts.c ---- */

extern CUresult broken;
/* Whether it is broken by a fork or an exit, and not by a kernel. */
bool is_gone(void);
/* Changes at each reset. */
extern unsigned long long primary_id;
CUcontext require_context(const char *call);

/* ---- memory.c ---- */

typedef enum { FREE, DEVICE_MEMORY, PINNED_MEMORY, MANAGED_MEMORY } MemoryKind;

typedef struct {
    MemoryKind kind;
    int ordinal;
    size_t bytes;
    unsigned long long number; /* They are counted from 1. */
} Allocation;

/* Each allocation lies in a slot of its own, MARGIN bytes from its start, so an address names its allocation. */
enum { MOST_SLOTS = 2048, SLOT_BITS = 32, MARGIN = 1 << 24 };
extern char *arena;
extern Allocation allocations[MOST_SLOTS];
extern size_t slots;

/* The allocation that `at` is in or near, which may be FREE, and how far into it. NULL for host memory. */
static inline const Allocation *allocation_near(const void *at, ptrdiff_t *offset)
{
    const size_t distance = (uintptr_t)at - (uintptr_t)arena;
    const size_t slot = distance >> SLOT_BITS;
    *offset = (ptrdiff_t)(distance - (slot << SLOT_BITS)) - MARGIN;
    return slot < slots ? &allocations[slot] : NULL;
}

static inline bool fits(ptrdiff_t offset, size_t bytes, size_t room)
{
    return (size_t)offset <= room && bytes <= room - (size_t)offset;
}

void memory_start(void);
void memory_reset(void);
void memory_withdraw(void);
/* Device memory can be touched only while it is open. */
void memory_open(bool open);

/* ---- Streams and graphs, of which work.h has the rest ---- */

void queue_drain(void);
/* A call such as an allocation fails and invalidates captures, unless their modes or the thread's allow it. */
CUresult check_unsafe_call(void);
/* What a reset of the device destroys. */
void captures_reset(void);
void executables_reset(void);
void graphs_reset(void);
/* A card runs destructors on a thread of its own, so these run with the lock open. */
void run_due_destructors(void);

/* ---- compiler.c ---- */

typedef struct {
    const char *name, *text;
} Header;

/* What stands in for a cubin: this, then a folder of the cache. */
#define IMAGE_PREFIX "stand-in cubin: "

/* Appends the image of `text` to `result`, or else returns false and appends the compiler's messages. */
EXPORTED bool standin_compile(const char *text, const Header *headers, size_t count, int architecture,
                              Text *result);
/* Keeps a text for compile_recorded.py, if RAMJET_STANDIN_RECORD names a folder. Its first line gets
 * the options. */
EXPORTED void standin_record(const char *text, int option_count, const char *const *options);
/* Changes whenever the stand-in's own part of a kernel does. */
EXPORTED unsigned standin_compiler_version(void);
/* Prints the source lines of the code at these offsets into the module that was loaded from `folder`. */
void print_source_lines(const char *folder, const size_t *offsets, size_t count);

/* ---- files.c ---- */

bool read_file(Text *contents, const char *folder, const char *name);
/* The files of `folder` and of those in it, by their bare names. The list ends with a null name, and is never
 * freed. */
Header *read_folder(const char *folder);
void write_file(const char *folder, const char *name, const char *contents);
/* Runs a shell script, whose $1 and so on are `arguments` up to a NULL. True if it succeeded. */
bool run_script(const char *script, const char *const *arguments);

/* ---- module.c ---- */

struct CUfunc_st {
    const EntryPoint *entry; /* NULL once its module is unloaded. */
    const char *folder;
    int most_shared_bytes;
    struct CUfunc_st *next;
    unsigned long long context_id;
};

/* ---- scheduler.c ---- */

typedef struct {
    CUfunction function;
    unsigned blocks, threads, shared_bytes;
    const void *parameters[2];
} Launch;

void run_grid(const Launch *launch);

#endif
