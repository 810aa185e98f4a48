/* The state of the lifter, which translates a function's x86-64 machine code to CUDA text by abstract
 * interpretation.
 *
 * Code is followed from its entry, a basic block at a time, with every call inlined. Each instruction becomes a
 * few nodes of an intermediate representation (IR), and what is known of a node's value is worked out as it is
 * made. A block is followed again whenever a new edge into it widens what is known at its head. Once nothing
 * changes, dead nodes are pruned and the rest are printed. */
#ifndef LIFT_LIFTER_H
#define LIFT_LIFTER_H

#include <setjmp.h>

#include "lib/core/data_error.h"
#include "lib/lift/image.h"
#include "lib/lift/lift.h"
#include "lib/lift/state.h"

enum {
    MAX_INSTRUCTIONS = 8192, /* With calls inlined. */
    MAX_BLOCKS = 2048,
    MAX_STEPS = 400000, /* Instructions followed, counting every pass. */
    MAX_DEPTH = 140,
    MAX_STACK_BYTES = 16384,
    MAX_TABLE_BYTES = 1 << 20,
    MAX_REGIONS = 64,
    DEFAULT_MXCSR = 0x1f80,
    SPACE_BITS = 44, /* Synthetic addresses that differ above these lie in different objects or regions. */
};

typedef enum {
    REGION_HOST, /* It has no addresses of its own: see HOST_BIT. */
    REGION_STACK,
    REGION_THREAD,   /* What %fs points to. */
    REGION_SEALED,   /* Return addresses and the stack's canary: they may be moved and compared, and no more. */
    REGION_ARGUMENT, /* An element, a bound array or the result. */
    REGION_IMAGE,
} RegionKind;

typedef struct {
    RegionKind kind;
    uint64_t begin, size; /* In synthetic addresses. */
    size_t argument;      /* Its index in the signature. */
    Segment segment;
} Region;

/* The first regions have the numbers of their kinds, and those of the result and the arguments follow. */
static inline uint64_t region_bit(size_t number)
{
    return UINT64_C(1) << number;
}

#define EACH_REGION(region, l, set) \
    for (uint64_t rest = (set); rest; rest &= rest - 1) \
        for (const Region *region = first_region(l, rest); region; region = NULL)

/* Offsets within a region at which an access may begin. For a bound array, `last` says nothing. */
typedef struct Window {
    const Region *region;
    uint64_t first, last;
    unsigned alignment;
    bool certain; /* The access is known to lie here. */
    struct Window *next;
} Window;

/* One operation of the IR, which is also its result. */
typedef struct IrNode {
    Action action;
    unsigned bits;
    struct IrNode *operands[3];
    Value value;
    union {
        Variable variable;
        struct Block *target;
        Window *windows;
        uint64_t displacement;
        DataErrorKind error;
    };
    bool needed;
    unsigned number; /* In the text. */
    struct IrNode *previous, *next;
} IrNode;

static inline bool reads_host(const IrNode *node)
{
    return node->action == DO_LOAD ? node->operands[1] != NULL
                                   : node->action == DO_COMPARE_STRINGS || node->action == DO_COMPARE_BYTES;
}

/* One inlined call. */
typedef struct Frame {
    struct Frame *parent;
    uintptr_t entry, return_to;
    uint64_t stack_pointer; /* At its entry. */
    size_t depth;
    uintptr_t first_outside; /* The first of its code that is not in the functor's own object. */
    /* A function that ends by calling itself becomes a loop: see calls.c. */
    bool unwinds, loops, reaches_above;
    uint64_t clobbered[RESULT_VARIABLES];
    struct Frame *next;
} Frame;

/* A basic block: instructions that are entered only at the first. */
typedef struct Block {
    Frame *frame;
    uintptr_t begin, end;
    State head;
    /* The one way into it, until it has `several`. */
    const struct Block *source;
    uintptr_t source_end;
    bool several, stale, visited;
    enum { UNSEARCHED, ON_PATH, SEARCHED } search; /* In the search for loops. */
    bool heads_loop;
    size_t number; /* In the text, from 1; 0 while it is not known to be reached. */
    IrNode *first, *last;
    bool live[VARIABLES];
    struct Block *next, *next_reached, *previous_reached;
} Block;

typedef struct {
    uintptr_t begin, end;
    bool of_thread; /* They count from the thread's pointer. */
} ReadSpan;

/* Bytes that are indexed stay in an array. The others make slots, which become variables. */
enum { BYTE_IS_READ = 1, BYTE_IS_INDEXED = 2, BYTE_BEGINS_SLOT = 4 };

/* How one attempt goes about it. The first has neither. */
typedef struct {
    bool inlines_recursion;  /* Until it ends, rather than making a loop of it. */
    bool has_real_addresses; /* For globals and constants: see host.c. */
} Strategy;

typedef struct Lifter {
    const Signature *signature;
    Translation *translation;
    Strategy strategy;
    bool met_recursion, met_data_address, out_of_memory;
    bool blames_address; /* It is declined for what it does with the bits of one. */
    jmp_buf escape;
    Call lasting, passing; /* Memory for the whole translation, and for one pass over a block. */

    Region regions[MAX_REGIONS];
    size_t region_count;
    ReadSpan *read_spans;
    size_t read_span_count, read_span_capacity;
    uint64_t limits[32]; /* Constants that the code compares with. */
    size_t limit_count;
    uint32_t origins;
    bool has_address_in_memory; /* In a local variable, rather than a spilled register: see stack.c. */
    uintptr_t *modelled;        /* The addresses of the functions that have models. */

    Frame *frames;
    Block *blocks, *last_reached;
    size_t block_count, steps, instructions;
    bool settled; /* This is the last pass, whose nodes are kept. */

    Block *block; /* The one being followed, up to its `end`. */
    bool ended;
    State state, spare;
    IrNode *latest[VARIABLES];
    Segment code; /* That holds the instruction. */
    struct Instruction *instruction;

    uint8_t stack_bytes[MAX_STACK_BYTES + 1];
} Lifter;

/* ---- lift.c ---- */

/* Ends the translation. The cause reads on from "it", as in "follows a pointer". */
_Noreturn PRINTF_LIKE(2) void decline(Lifter *l, const char *format, ...);
/* Zeroed memory from `lasting` or `passing`. */
void *lifter_allocate(Lifter *l, Call *arena, size_t bytes);
/* Declines if any of the value's `bits` is tainted. `use` reads on from "it", as in "branches on". */
void require_clean(Lifter *l, const Value *value, uint64_t bits, const char *use);

/* ---- ir.c ---- */

IrNode *ir_new(Lifter *l, Action action, unsigned bits, Value value);
IrNode *ir_constant(Lifter *l, Value known);
IrNode *number(Lifter *l, uint64_t value);
IrNode *unary(Lifter *l, Action action, unsigned bits, IrNode *a);
IrNode *binary(Lifter *l, Action action, unsigned bits, IrNode *a, IrNode *b);
IrNode *ternary(Lifter *l, Action action, unsigned bits, IrNode *a, IrNode *b, IrNode *c);
IrNode *by_number(Lifter *l, Action action, unsigned bits, IrNode *a, uint64_t b);
IrNode *negated(Lifter *l, IrNode *truth);
IrNode *selected(Lifter *l, unsigned bits, IrNode *truth, IrNode *if_true, IrNode *if_false);
IrNode *get(Lifter *l, Variable variable);
void set(Lifter *l, Variable variable, IrNode *value);
void fail_if(Lifter *l, IrNode *truth, DataErrorKind error);
/* Narrows `count` values, each `stride` bytes after the last, by what follows if the truth is as `assumed`. */
void learn(const IrNode *truth, bool assumed, Value *values, size_t count, size_t stride);

static inline bool is_plain_number(const IrNode *node)
{
    return is_known(&node->value) && !tainted_bits(&node->value);
}

/* ---- regions.c ---- */

void open_regions(Lifter *l);
Value pointer_into(const Lifter *l, size_t region, uint64_t offset);
/* For an address in a loaded object. Any other word is a number. */
Value word_from_host(Lifter *l, uint64_t word);
/* A number in an instruction, which in a program at a fixed address may be an address too. */
Value literal(Lifter *l, uint64_t word);
/* The address in the process for a synthetic one of a REGION_IMAGE. */
uintptr_t host_address(const Region *region, uint64_t address);
/* The one that holds the functor. */
const Object *own_object(const Lifter *l);
const Region *first_region(const Lifter *l, uint64_t regions);

static inline bool is_bound_array(const Lifter *l, const Region *region)
{
    return region->kind == REGION_ARGUMENT && l->signature->passings[region->argument].array;
}

/* ---- evidence.c ---- */

/* Notes that the outcome depends on these bytes of a loaded object, or of the thread's own, and returns them. */
const void *note_read(Lifter *l, uintptr_t address, size_t bytes);
const void *note_thread_read(Lifter *l, uint64_t offset, size_t bytes);
uintptr_t thread_pointer(void);
void record_evidence(const Lifter *l, Evidence *evidence);

/* ---- memory.c, with stack.c, tables.c, remainders.c and system.c ---- */

IrNode *load(Lifter *l, IrNode *address, unsigned bits);
void store(Lifter *l, IrNode *address, unsigned bits, IrNode *value);
/* Adds a window for the part of the node's addresses that lies between two offsets, if there is any. */
bool open_window(Lifter *l, IrNode *access, const Region *region, uint64_t begin, uint64_t end);
uint64_t stack_pointer(Lifter *l);
/* The stack pointer has risen past these addresses, so what they held is dead. */
void release_stack(Lifter *l, uint64_t begin, uint64_t end);
Value stack_load(Lifter *l, IrNode *access);
void stack_store(Lifter *l, IrNode *access, Value value);
/* False if the kernel can have no copy, so that the load must read host memory. */
bool table_load(Lifter *l, IrNode *access, const Region *origin, Value *value);
/* Whether the constants at a known address look like a switch's offsets to its cases. */
bool is_jump_table(const Region *region, uint64_t address);
/* The word that a copy of a table holds for the host's at `address`. */
uint64_t table_word(Lifter *l, const Region *region, uintptr_t address);
/* The same address, of which more is known if its index is a remainder. */
IrNode *narrowed_by_remainder(Lifter *l, IrNode *address);
/* If the load is of the address of a <ctype.h> table that is no constant of libc's, that address. Otherwise NULL.
 */
IrNode *locale_table(Lifter *l, const IrNode *address, unsigned bits);
Value thread_load(Lifter *l, const IrNode *access);
void thread_store(Lifter *l, const IrNode *access);
/* Of the few writable words that are as good as constant. */
bool load_setting(Lifter *l, const Segment *segment, uintptr_t address, unsigned bits, Value *value);
bool in_libm(const Lifter *l);

/* ---- flow.c ---- */

/* Follows the function until nothing changes, and lists the blocks that are reached, from the one returned. */
Block *follow_function(Lifter *l);
void jump(Lifter *l, Frame *frame, uintptr_t address);
void branch(Lifter *l, IrNode *truth, Frame *frame, uintptr_t address);
/* Makes a way to an address. It is given a truth, or NULL for always. */
typedef void Go(Lifter *l, IrNode *truth, uintptr_t address);
Go jump_within_frame;
/* Ends the block with a way to each address that `target` can hold. */
void dispatch_on(Lifter *l, IrNode *target, Go *go);
/* Marks a block of each loop that can be reached from this one. Tells whether there is any. */
bool mark_loops(Block *block);

/* ---- host.c ---- */

/* Whether it is a number, or points into loaded objects, or may be either. */
bool has_real_address(const Lifter *l, const Value *value);
/* Whether a load from there may have to read host memory, and whether it is likely to. */
bool may_need_mirror(const Lifter *l, const Value *address);
bool needs_mirror(const Lifter *l, const Value *address);
/* A word that the kernel receives as an argument. */
IrNode *displacement(Lifter *l, uint64_t word);
/* The pointer as the process has it. One into the stack or an argument stays synthetic, and leads to no page. */
IrNode *real_address(Lifter *l, IrNode *pointer);
/* A value that comes from the code or its constants. If it is the address of data, the strategy may make it real.
 */
IrNode *taken_address(Lifter *l, IrNode *value);
/* Before `*a - *b`, or a comparison of them: makes a global's address real, where it meets a pointer that is data.
 */
void make_comparable(Lifter *l, IrNode **a, IrNode **b, bool only_compares);
/* DO_COMPARE_STRINGS or DO_COMPARE_BYTES, of pointers that have real addresses. */
IrNode *compare_in_host(Lifter *l, Action action, IrNode *a, IrNode *b, IrNode *limit);
/* As dispatch_on, for a target that only the run can tell. It follows the signature's callees. */
void dispatch_on_callees(Lifter *l, IrNode *target, Go *go);

/* ---- calls.c ---- */

void stack_push(Lifter *l, IrNode *value);
IrNode *stack_pop(Lifter *l);
/* Whether the frame, or one of its callers, is that of the function at `entry`. */
bool is_running(const Frame *frame, uintptr_t entry);
void call_to(Lifter *l, IrNode *target);
void return_from(Lifter *l);

/* ---- entry.c: the two blocks that stand for the function's caller ---- */

#define BEFORE_CALL ((uintptr_t)0)
#define AFTER_CALL UINTPTR_MAX
void pass_arguments(Lifter *l);
void take_result(Lifter *l);

/* ---- library.c ---- */

/* If the block begins a function of libc or libm that has a model, ends it with what the model does. */
bool follow_model(Lifter *l);
/* `count` must be known, and small. The bytes are all read before any is written. */
void copy_bytes(Lifter *l, IrNode *to, IrNode *from, uint64_t count);
void fill_bytes(Lifter *l, IrNode *to, IrNode *pattern, uint64_t count);
enum { MAX_UNROLLED_BYTES = 1024 };

/* ---- x86/decode.c ---- */

/* Makes the nodes of the instruction at the block's end, and moves that on. */
void follow_instruction(Lifter *l);

/* ---- prune.c, print.c ---- */

/* Marks the nodes that are needed, and the bytes of the stack. */
void prune(Lifter *l);
void print_function(Lifter *l, Block *reached, Text *out);

#endif
