#include "tests/lift/linked.h"

#include <stdlib.h>
#include <string.h>

#include "tests/lift/trial.h"

enum { NODES = 300, LONGEST_TEXT = 40, PAGE = 4096, BLOCK = 16 * PAGE, HEAP_BLOCKS = 64 };

Node sentinel;
const Node *roots[ROOTS];
int64_t settings[ROW_LENGTH];

static Node *nodes[NODES];
static char *heap;
static size_t heap_used;

/* Many objects lie across the end of a page, or of a block of the mirror. */
static void *place(uint64_t *state, size_t bytes, size_t alignment)
{
    const size_t dice = next_random(state) % 64;
    const size_t edge = dice == 0 ? BLOCK : dice < 16 ? PAGE : 1;
    heap_used = (heap_used + bytes + edge - 1) / edge * edge - next_random(state) % bytes;
    heap_used = (heap_used + alignment - 1) / alignment * alignment;
    char *object = heap + heap_used;
    heap_used += bytes;
    if (heap_used > (size_t)HEAP_BLOCKS * BLOCK)
        abort();
    for (size_t k = 0; k < bytes; k++)
        object[k] = (char)next_random(state);
    return object;
}

/* With few letters, strings share long prefixes. The bytes after its end stay as they are. */
static char *spell(uint64_t *state, char *to, size_t room)
{
    const size_t length = next_random(state) % room;
    for (size_t k = 0; k < length; k++)
        to[k] = (char)(next_random(state) % 12 ? 'a' : "Ab/\xe9"[next_random(state) % 4]);
    to[length] = '\0';
    return to;
}

static void fill_node(uint64_t *state, Node *node, const Node *next)
{
    node->next = next_random(state) % 5 ? next : NULL;
    node->peer = next_random(state) % 8 ? nodes[next_random(state) % NODES] : &sentinel;
    node->name = spell(state, place(state, LONGEST_TEXT, 1), LONGEST_TEXT);
    node->note = next_random(state) % 3 ? spell(state, place(state, NAME_BYTES, 1), NAME_BYTES) : NULL;
    node->row = place(state, ROW_LENGTH * sizeof *node->row, sizeof *node->row);
    node->record = place(state, sizeof *node->record, 1);
    node->weight = (double)(next_random(state) % 41) / 4 - 5;
    spell(state, node->label, sizeof node->label);
}

__attribute__((constructor)) static void make_nodes(void)
{
    const char *seed = getenv("RAMJET_TEST_SEED");
    uint64_t state = seed ? strtoull(seed, NULL, 10) : 0;
    heap = aligned_alloc(BLOCK, (size_t)HEAP_BLOCKS * BLOCK);
    if (!heap)
        abort();

    /* The nodes, and then their links. */
    for (size_t k = 0; k < NODES; k++)
        nodes[k] = place(&state, sizeof(Node), _Alignof(Node));
    for (size_t k = 0; k < NODES; k++)
        fill_node(&state, nodes[k], k ? nodes[next_random(&state) % k] : NULL);

    /* The globals. */
    fill_node(&state, &sentinel, nodes[0]);
    for (size_t k = 0; k < ROOTS; k++)
        roots[k] = nodes[next_random(&state) % NODES];
    for (size_t k = 0; k < ROW_LENGTH; k++)
        settings[k] = (int64_t)next_random(&state) >> next_random(&state) % 64;
}

Link random_link(uint64_t *state)
{
    Link link = {.node = nodes[next_random(state) % NODES]};
    spell(state, link.own_text, sizeof link.own_text);
    return link;
}
