/* Machine code to CUDA text: the GPU's front end for functions that come with no text of their own. */
#ifndef LIFT_LIFT_H
#define LIFT_LIFT_H

#include "lib/core/byte_set.h"
#include "lib/core/function.h"
#include "lib/core/hash.h"

enum { REFUSAL_BYTES = 256, MAX_CALLEES = 8, MAX_DISPLACEMENTS = 8 };

/* How a function receives one argument, or gives its result. */
typedef struct {
    uint32_t kind, size, alignment;
    bool pointer, writable;
    bool array; /* It is a bound array of such elements, whose size is known only to the kernel. */
    bool empty; /* Such an array has no elements, and so perhaps no address. */
} Passing;

/* Where calls through pointers have been seen to lead. A site is the address after the call's instruction. */
typedef struct {
    size_t count;
    size_t at_any_site; /* Each target is expected at the other sites too. */
    struct {
        uintptr_t site, target;
    } at[MAX_CALLEES];
} Callees;

/* All that a translation depends on, apart from the memory that it reads. Unused bytes are 0. */
typedef struct {
    uintptr_t address, relay;
    size_t arity;
    Passing passings[1 + MAX_PARAMETERS]; /* The result comes first. */
    size_t
        pointer_values; /* A bit for each of those that is a number here, but a pointer parameter to the relay. */
    size_t is_probe;    /* Only what it reads is wanted. It may use bits that have no value, and is never run. */
    size_t is_speculative; /* It runs in rounds, so it may be given nonsense, and must end even then. */
    Callees callees;
} Signature;

/* What a translation needs of the process when it runs. */
typedef struct {
    bool reads_host;  /* Or it calls through a pointer. Either way its job runs in rounds. */
    bool uses_mirror; /* For that, or to limit its loops. */
    bool collates;    /* It takes strcoll for strcmp. */
    /* For each loaded object whose real addresses it needs: those, less the synthetic ones. A locale's table has
     * its address here. */
    size_t displacement_count;
    uint64_t displacements[MAX_DISPLACEMENTS];
} Needs;

/* The memory that a translation read, as it was then. While that is unchanged, so is the outcome. */
typedef struct {
    uint64_t unloads;
    Text records;
} Evidence;

bool evidence_holds(const Evidence *evidence, uint64_t unloads);

typedef struct {
    /* The definitions of a namespace, which expect "x86.cuh" and end with
     *
     *     u32 run(void *result, void *argument1, ...)
     *
     * The size in bytes of a bound array follows its address. Last come the PageMirror, if it uses that, and its
     * displacements. It gives a DataErrorKind. */
    Text text;
    size_t operations; /* A measure of its size. */
    bool uses_floats;
    bool can_fail;                 /* It has a check that can report a data error. */
    bool can_be_negative;          /* Its result, if that is an int. */
    ByteSet reads[MAX_PARAMETERS]; /* The bytes of each argument that it can load. */
    char refusal[REFUSAL_BYTES];   /* What was found, if there is no text: "it writes to a global". */
    Needs needs;
    Evidence evidence;
} Translation;

/* Why there is no decoder, or NULL. What follows needs one. */
const char *decoder_missing(void);

/* False if memory ran out. Otherwise the caller frees the text and the evidence's records. */
bool lift(const Signature *signature, Translation *translation);

/* A translation that lasts as long as the process, as kernels do. */
typedef struct Lifted {
    Hash hash;         /* Of the text. */
    size_t operations; /* A measure of its size. */
    bool uses_floats;
    bool can_fail;
    bool can_be_negative;
    ByteSet reads[MAX_PARAMETERS];
    Needs needs;
    struct Lifted *next;
    char text[];
} Lifted;

/* Decodes only what it has not met before. NULL with the refusal, which is empty if memory ran out. */
const Lifted *lifted_for(const Signature *signature, char refusal[static REFUSAL_BYTES]);

/* Whether this thread rounds to nearest, keeps subnormals and traps on nothing, as a translation assumes. */
bool floats_are_default(void);
/* Whether strcoll is strcmp in this thread's locale. */
bool collation_is_default(void);

#endif
