/* Caches the lifter's outcomes, both translations and refusals, so that a warm call decodes no machine code. */
#include <stdlib.h>

#include "lib/core/process.h"
#include "lib/lift/image.h"
#include "lib/lift/lift.h"

enum { BUCKETS = 256 };

typedef struct Entry {
    Signature signature;
    Translation translation; /* Its text has moved to `lifted`. */
    const Lifted *lifted;
    struct Entry *next;
} Entry;

static Entry *entries[BUCKETS];
static Lifted *texts[BUCKETS];
/* It is never held while the loader's lock is taken: a plugin's constructor may make a call. */
LOCK_AWAITED_BY_FORKS(lock)

static Entry **place_of(const Signature *signature)
{
    Entry **place = &entries[signature->address / 16 % BUCKETS];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): it has no padding.
    while (*place && memcmp(&(*place)->signature, signature, sizeof *signature) != 0)
        place = &(*place)->next;
    return place;
}

static bool same_needs(const Needs *a, const Needs *b)
{
    return a->collates == b->collates && memcmp(a->displacements, b->displacements, sizeof a->displacements) == 0;
}

static const Lifted *keep_text(const Translation *translation)
{
    /* Functions with the same text and needs share one copy. */
    const Hash hash = hash_bytes(translation->text.bytes, translation->text.length);
    Lifted **place = &texts[hash.low % BUCKETS];
    while (*place && !(hashes_equal((*place)->hash, hash) && same_needs(&(*place)->needs, &translation->needs)))
        place = &(*place)->next;
    if (*place)
        return *place;
    *place = malloc(sizeof **place + translation->text.length + 1);
    if (!*place)
        return NULL;
    **place = (Lifted){hash,
                       translation->operations,
                       translation->uses_floats,
                       translation->can_fail,
                       translation->can_be_negative,
                       .needs = translation->needs};
    memcpy((*place)->reads, translation->reads, sizeof translation->reads);
    memcpy((*place)->text, translation->text.bytes, translation->text.length + 1);
    return *place;
}

static void free_entry(Entry *entry)
{
    if (entry)
        text_free(&entry->translation.evidence.records);
    free(entry);
}

static const Lifted *outcome_of(const Entry *entry, char *refusal)
{
    if (!entry->lifted)
        memcpy(refusal, entry->translation.refusal, sizeof entry->translation.refusal);
    return entry->lifted;
}

static const Lifted *lift_afresh(const Signature *signature, char *refusal)
{
    /* Translate without the lock. */
    Entry *entry = calloc(1, sizeof *entry);
    Entry *spent = entry;
    if (!entry || !lift(signature, &entry->translation)) {
        free(entry);
        return NULL;
    }
    entry->signature = *signature;

    /* Publish the outcome, in place of any stale one for this signature. */
    pthread_mutex_lock(&lock);
    if (entry->translation.text.length)
        entry->lifted = keep_text(&entry->translation);
    text_free(&entry->translation.text);
    const Lifted *lifted = outcome_of(entry, refusal);
    if (lifted || *refusal) {
        Entry **place = place_of(signature);
        spent = *place;
        entry->next = spent ? spent->next : NULL;
        *place = entry;
    }
    pthread_mutex_unlock(&lock);
    free_entry(spent);
    return lifted;
}

const Lifted *lifted_for(const Signature *signature, char refusal[static REFUSAL_BYTES])
{
    const uint64_t unloads = objects_unloaded();
    refusal[0] = '\0';
    pthread_mutex_lock(&lock);
    const Entry *entry = *place_of(signature);
    const bool holds = entry && evidence_holds(&entry->translation.evidence, unloads);
    const Lifted *lifted = holds ? outcome_of(entry, refusal) : NULL;
    pthread_mutex_unlock(&lock);
    return holds ? lifted : lift_afresh(signature, refusal);
}
