/* A call's key: its arguments without their addresses and constants. A job is described from the key, so it serves
 * every call that has the same one. What is left out becomes the bases of the job's buffers. */
#ifndef CORE_CALL_KEY_H
#define CORE_CALL_KEY_H

#include "lib/core/descriptor.h"

/* One node of an argument, without its children. It has no padding, so keys compare as bytes.
 *
 * An array's first word is only how far its address is past a multiple of its type's alignment, or NULL_ARRAY. A
 * constant's words are zeros. */
typedef struct {
    uint64_t head; /* Its shape, as in a descriptor, and in the high half the number of its buffer. */
    uint64_t type; /* The bits of an rj_type, which is void for none. */
    uint64_t words[NODE_WORDS];
} Record;

#define NULL_ARRAY UINT64_MAX

typedef struct {
    Record *records; /* Each argument's, in postfix order. */
    size_t count;
    uint64_t hash; /* Of the records. It only has to spare most comparisons of whole keys. */
    char **bases;  /* One for each array and constant among them. */
    size_t base_count;
    size_t base_room;               /* What `bases` could hold. */
    uint64_t (*values)[NODE_WORDS]; /* Where the bases of short constants point. */
} CallKey;

/* The most records that an rj_iter or rj_functor adds. */
static inline size_t most_records_in(const Descriptor *descriptor)
{
    return 1 + descriptor->head.used / sizeof(PackedHead);
}

/* Makes an empty key with room for so many records. */
static inline bool key_begin(CallKey *key, Call *call, size_t most_records)
{
    Record *records =
        call_take(call, most_records * (sizeof *key->records + sizeof *key->values + sizeof *key->bases));
    if (!records)
        return false;
    *key = (CallKey){records, .base_room = most_records, .values = (void *)(records + most_records)};
    key->bases = (void *)(key->values + most_records);
    return true;
}

/* The record's array or constant must have been taken out. */
static inline void key_add_record(CallKey *key, uint64_t head, uint64_t type, const uint64_t words[NODE_WORDS])
{
    const uint64_t factor = 0x5BD1E995;
    key->hash = ((key->hash + head + type + words[0]) * factor + words[1]) * factor + words[2];
    key->records[key->count++] = (Record){head, type, {words[0], words[1], words[2]}};
}

static inline void key_add_words(CallKey *key, uint64_t first, uint64_t second)
{
    key_add_record(key, NODE_WORDS_ALONE, 0, (const uint64_t[NODE_WORDS]){first, second});
}

/* A descriptor must outlast the bases. One that is flawed, or of the other sort, adds a record of its flaw. */
void key_add_descriptor(CallKey *key, const void *descriptor, bool is_functor);
/* An array of one number, at an address that may be NULL. */
void key_add_scalar(CallKey *key, rj_kind kind, void *address);

/* Readies a call to open iterators: it makes a buffer for each of the key's bases. */
void begin_opening(Call *call, Buffers *buffers, const CallKey *key);
/* The tree of one argument's records, or the fault that its descriptor remembered. */
Node *tree_of(Call *call, const Record *records, size_t count, const char *argument);
/* All of these steps for one descriptor that is no argument of an algorithm. `buffers` may be NULL if it holds no
 * array and no constant. */
Node *decode_alone(Call *call, Buffers *buffers, const void *descriptor, bool is_functor, const char *argument);

/* ---- From records back to an argument ---- */

/* A descriptor of the last argument of a call whose key had these records and bases. It is a functor, and no
 * argument was flawed. */
const rj_functor *last_functor_of(Call *call, const Record *records, size_t count, char *const *bases);

#endif
