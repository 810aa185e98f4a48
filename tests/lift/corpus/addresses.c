/* Functions that are translated only with real addresses for their globals and constants. */
#include "tests/lift/corpus/types.h"
#include "tests/lift/linked.h"

#define BY_NODES(name, ...) COMPARATOR(LINKED | SIGN_ONLY, Link, name, const Node *x = a->node, *y = b->node; __VA_ARGS__)

/* ---- Tables whose entries mix pointers with numbers ---- */

typedef struct { const char *name; size_t bytes; int rank; double weight; } Kind;

static const Kind kinds[] = {{"aa", 8, 3, 1.5}, {"aaa", 19, 1, 0.5}, {"a", 4, 2, 2}};
static const char *const prefixes[] = {"aaab", "aaaa", "a", NULL};
const Kind *default_kind = &kinds[1];
unsigned kind_count = 3; /* So that the code does not bound the index. */

static const Kind *kind_of(const Node *node) { return &kinds[node->count % kind_count]; }
static const Kind *kind_or_default(const Node *node) { return node->rank > 0 ? kind_of(node) : default_kind; }

static int rank_of(const char *name)
{
    for (const Kind *kind = kinds; kind < kinds + 3; kind++)
        if (!strcmp(kind->name, name))
            return kind->rank;
    return 9;
}

static int first_prefix(const char *name)
{
    const char *const *prefix = prefixes;
    while (*prefix && strncmp(*prefix, name, strlen(*prefix)))
        prefix++;
    return (int)(prefix - prefixes);
}

static double cost_of(const Node *node)
{
    const Kind *kind = kind_of(node);
    switch (node->id & 7) {
    case 0: return kind->weight;
    case 1: return kind->rank * node->weight;
    case 2: return (double)kind->bytes;
    case 3: return (double)strlen(kind->name);
    case 4: return node->weight - kind->rank;
    case 5: return exp(kind->weight);
    default: return 0;
    }
}

BY_NODES(by_rank_of_kind, return kind_of(x)->rank - kind_of(y)->rank;)
BY_NODES(by_name_of_kind, return strcmp(kind_of(x)->name, kind_of(y)->name);)
BY_NODES(by_leading_bytes, return memcmp(x->name, y->name, kind_or_default(x)->bytes);)
BY_NODES(by_place_in_table, return (int)(kind_or_default(x) - kind_or_default(y));)
BY_NODES(by_rank_of_label, return rank_of(x->label) - rank_of(y->label);)
BY_NODES(by_prefix, return first_prefix(x->name) - first_prefix(y->name);)
BY_NODES(by_cost, return ORDER(cost_of(x), cost_of(y));)
CASE(LINKED, uintptr_t, name_of_kind, (const Link *link), { return (uintptr_t)kind_of(link->node)->name; })

/* ---- Pointers that lead to the heap, or else to a constant or a global ---- */

static const char *note_of(const Node *node) { return node->note ? node->note : "a/b"; }
static const Node *after(const Node *node) { return node->next ? node->next : &sentinel; }

static size_t stem_length(const char *text)
{
    const char *end = text;
    while (*end && *end != '/')
        end++;
    return (size_t)(end - text);
}

static int backwards(const char *a, const char *b)
{
    const char *p = a + strlen(a), *q = b + strlen(b);
    while (p > a && q > b)
        if (*--p != *--q)
            return *p - *q;
    return (p > a) - (q > b);
}

BY_NODES(by_stem_length, return ORDER(stem_length(note_of(x)), stem_length(note_of(y)));)
BY_NODES(by_ending, return backwards(note_of(x), note_of(y));)
BY_NODES(by_note, return note_of(x) == note_of(y) ? 0 : strcmp(note_of(x), note_of(y));)
BY_NODES(by_successor, return after(x) == after(y) ? 0 : ORDER(after(x)->id, after(y)->id);)
