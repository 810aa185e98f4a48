/* Dead code elimination for the lifter's IR, by liveness analysis. It also finds the stack's slots. Most flags
 * are never read, nor are the stack's copies of pointers, and a node whose value is known needs no operands. */
#include "lib/lift/lifter.h"

/* Sets `marks` on the bytes of the stack that an access may touch, and gives those that any had before. Other
 * memory counts as read and indexed. */
static unsigned mark_bytes(Lifter *l, const IrNode *access, unsigned marks, bool *changed)
{
    unsigned before = 0;
    for (const Window *window = access->windows; window; window = window->next) {
        if (window->region->kind != REGION_STACK)
            before |= BYTE_IS_READ | BYTE_IS_INDEXED;
        for (uint64_t at = window->first;
             window->region->kind == REGION_STACK && at < window->last + access->bits / 8; at++) {
            *changed |= (l->stack_bytes[at] & marks) != marks;
            before |= l->stack_bytes[at];
            l->stack_bytes[at] |= (uint8_t)marks;
        }
    }
    return before;
}

static bool is_direct(const IrNode *node)
{
    return (node->action == DO_LOAD || node->action == DO_STORE) && is_known(&node->operands[0]->value);
}

/* An access that overlaps an array is to that array. Any other on the stack begins and ends at a slot's bounds. */
static void note_access(Lifter *l, const IrNode *access, bool *changed)
{
    const bool indexed = !is_direct(access) || mark_bytes(l, access, 0, changed) & BYTE_IS_INDEXED;
    mark_bytes(l, access, (access->action == DO_LOAD ? BYTE_IS_READ : 0) | (indexed ? BYTE_IS_INDEXED : 0),
               changed);
    if (indexed || !access->windows)
        return;
    l->stack_bytes[access->windows->first] |= BYTE_BEGINS_SLOT;
    l->stack_bytes[access->windows->first + access->bits / 8] |= BYTE_BEGINS_SLOT;
}

static void need_operands(const IrNode *node)
{
    for (size_t k = is_direct(node); k < COUNT_OF(node->operands); k++)
        if (node->operands[k] && !is_known(&node->operands[k]->value))
            node->operands[k]->needed = true;
}

/* What is known of a table's entry holds only if the kernel checks the index, even where it needs no entry. */
static bool checks_index(const IrNode *node)
{
    for (const Window *window = node->action == DO_LOAD ? node->windows : NULL; window; window = window->next)
        if (window->region->kind == REGION_IMAGE && !window->certain)
            return true;
    return false;
}

/* Works back from the block's end. */
static void prune_block(Lifter *l, Block *block, bool *changed)
{
    bool live[VARIABLES] = {false};
    for (IrNode *node = block->last; node; node = node->previous) {
        /* What a successor reads is live. */
        if (node->action == DO_BRANCH || node->action == DO_JUMP)
            for (size_t k = 0; k < VARIABLES; k++)
                live[k] |= node->target->live[k];
        /* A write is needed if something reads it. Control flow and checks always are. */
        if (node->action == DO_SET) {
            node->needed = live[node->variable];
            live[node->variable] = false;
        }
        if (node->action == DO_STORE)
            node->needed = mark_bytes(l, node, 0, changed) & BYTE_IS_READ;
        node->needed |= node->action > DO_STORE || checks_index(node);
        if (!node->needed)
            continue;
        /* What a needed node reads is needed too. */
        if (node->action == DO_GET)
            live[node->variable] = true;
        if (node->action == DO_LOAD || node->action == DO_STORE)
            note_access(l, node, changed);
        need_operands(node);
    }
    *changed |= memcmp(live, block->live, sizeof live) != 0;
    memcpy(block->live, live, sizeof live);
}

void prune(Lifter *l)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (Block *block = l->last_reached; block; block = block->previous_reached)
            prune_block(l, block, &changed);
    }
}
