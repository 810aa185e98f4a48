/* Control flow in the lifter: finds the basic blocks of the machine code, and runs a dataflow analysis over them
 * until it reaches a fixed point. */
#include "lib/lift/lifter.h"

static Block *block_at(const Lifter *l, const Frame *frame, uintptr_t address)
{
    Block *block = l->blocks;
    while (block && (block->begin != address || block->frame != frame))
        block = block->next;
    return block;
}

/* A block that runs through the new one's start is to stop there. */
static Block *add_block(Lifter *l, Frame *frame, uintptr_t address)
{
    if (++l->block_count > MAX_BLOCKS)
        decline(l, "has more than %d blocks of code, with its calls inlined", MAX_BLOCKS);
    for (Block *other = l->blocks; other; other = other->next)
        if (other->frame == frame && other->begin < address && address < other->end)
            other->stale = true;

    /* Its first predecessor is the block that is being followed. */
    Block *block = lifter_allocate(l, &l->lasting, sizeof *block);
    block->frame = frame;
    block->begin = address;
    block->end = address;
    block->next = l->blocks;
    block->source = l->block;
    block->source_end = l->block ? l->block->end : 0;
    l->blocks = block;
    return block;
}

static Block *note_reached(Lifter *l, Block *block)
{
    if (!block)
        decline(l, "changed while it was read");
    if (block->number)
        return block;
    block->number = l->last_reached ? l->last_reached->number + 1 : 1;
    block->previous_reached = l->last_reached;
    if (l->last_reached)
        l->last_reached->next_reached = block;
    l->last_reached = block;
    return block;
}

static Block *arrive(Lifter *l, const State *state, Frame *frame, uintptr_t address)
{
    Block *block = block_at(l, frame, address);
    if (l->settled)
        return note_reached(l, block);
    if (!block)
        block = add_block(l, frame, address);

    /* With one predecessor the state is replaced. With several it is joined, and widened on a later visit. */
    block->several |= block->source != l->block || block->source_end != l->block->end;
    if (block->several)
        block->stale |= state_join(l, &block->head, state, block->visited);
    else {
        state_copy(l, &block->head, state);
        block->stale = true;
    }
    return block;
}

void jump(Lifter *l, Frame *frame, uintptr_t address)
{
    ir_new(l, DO_JUMP, 0, value_of(0))->target = arrive(l, &l->state, frame, address);
    l->ended = true;
}

static void assume(State *state, const IrNode *truth, bool assumed)
{
    learn(truth, assumed, state->variables, VARIABLES, sizeof(Value));
    if (state->slot_count)
        learn(truth, assumed, &state->slots->value, state->slot_count, sizeof(Slot));
}

void branch(Lifter *l, IrNode *truth, Frame *frame, uintptr_t address)
{
    if (truth)
        require_clean(l, &truth->value, 1, "branches on");

    /* A known condition leaves one way. */
    if (!truth || is_known(&truth->value)) {
        if (!truth || truth->value.range.low)
            jump(l, frame, address);
        return;
    }

    /* Otherwise each way learns what the condition says of the values. */
    state_copy(l, &l->spare, &l->state);
    assume(&l->spare, truth, true);
    assume(&l->state, truth, false);
    IrNode *node = ir_new(l, DO_BRANCH, 0, value_of(0));
    node->operands[0] = truth;
    node->target = arrive(l, &l->spare, frame, address);
}

void jump_within_frame(Lifter *l, IrNode *truth, uintptr_t address)
{
    branch(l, truth, l->block->frame, address);
}

/* ---- Computed jumps ---- */

static uintptr_t code_address(Lifter *l, const Value *target, uint64_t address)
{
    for (uint64_t rest = target->regions; rest; rest &= rest - 1) {
        const Region *region = first_region(l, rest);
        if (region->kind == REGION_IMAGE && (address ^ region->begin) >> SPACE_BITS == 0)
            return host_address(region, address);
    }
    decline(l, "calls through a pointer that leads to no loaded code");
}

static bool came_earlier(const uint64_t *all, size_t k)
{
    for (size_t earlier = 0; earlier < k; earlier++)
        if (all[earlier] == all[k])
            return true;
    return false;
}

void dispatch_on(Lifter *l, IrNode *target, Go *go)
{
    const Value *value = &target->value;
    const Range range = range_at(value->range, 64);
    const bool listed = range_steps(range) > 1;
    if (!is_synthetic(value) || (listed && !value->choices)) {
        if (value->taints[TAINT_FOREIGN] && !has_real_address(l, value))
            decline(l, "jumps or calls through a pointer that it computes");
        dispatch_on_callees(l, target, go);
        return;
    }

    /* Branch to each distinct target: the entries of a jump table, or else the two ends of the range. */
    const uint64_t ends[] = {range.low, range.low + range.span};
    const uint64_t *all = listed ? value->choices->at : ends;
    for (size_t k = 0; k < (listed ? value->choices->count : COUNT_OF(ends)); k++) {
        if (came_earlier(all, k) || (!all[k] && range.span))
            continue;
        IrNode *truth = range.span ? by_number(l, DO_EQUAL, 64, target, all[k]) : NULL;
        if (truth)
            truth->value.taints[TAINT_FOREIGN] = 0;
        if (!l->ended)
            go(l, truth, code_address(l, value, all[k]));
    }
    if (!l->ended)
        fail_if(l, number(l, 1), DATA_ERROR_REACH);
    l->ended = true;
}

/* ---- Passes ---- */

static void follow_code(Lifter *l, Block *block)
{
    uintptr_t stop = UINTPTR_MAX;
    for (const Block *seen = NULL; !l->ended;) {
        /* Blocks are added at the front of the list. */
        for (const Block *other = l->blocks; other != seen; other = other->next)
            if (other->frame == block->frame && other->begin >= larger(block->end, block->begin + 1))
                stop = smaller(stop, other->begin);
        seen = l->blocks;
        if (block->end == stop)
            jump(l, block->frame, stop);
        else if (block->end > stop)
            decline(l, "jumps into the middle of an instruction");
        else if (++l->steps > MAX_STEPS || (l->settled && ++l->instructions > MAX_INSTRUCTIONS))
            decline(l, "has more than %d instructions with its calls inlined, or too many loops", MAX_INSTRUCTIONS);
        else
            follow_instruction(l);
    }
}

static void note_leaving(const Lifter *l, const Block *block)
{
    Segment segment;
    if (!block->frame->first_outside && find_segment(block->begin, &segment) &&
        segment.object.headers != own_object(l)->headers)
        block->frame->first_outside = block->begin;
}

static void follow_block(Lifter *l, Block *block)
{
    /* Drop the nodes of the last pass, and start from the state at the block's head. */
    call_end(&l->passing);
    call_begin(&l->passing);
    l->block = block;
    l->ended = false;
    block->first = NULL;
    block->last = NULL;
    block->end = block->begin;
    block->stale = false;
    block->visited = true;
    memset((void *)l->latest, 0, sizeof l->latest);
    state_copy(l, &l->state, &block->head);
    if (block->frame->parent)
        note_leaving(l, block);

    /* Two blocks stand for the caller. Any other is a library function that has a model, or machine code. */
    if (block->begin == BEFORE_CALL && !block->frame->parent)
        pass_arguments(l);
    else if (block->begin == AFTER_CALL && !block->frame->parent)
        take_result(l);
    else if (!follow_model(l))
        follow_code(l, block);
}

/* In the order of the code once calls are inlined, which leaves a join until the ways into it have
 * been followed. */
static bool goes_before(const Block *a, const Block *b)
{
    const Frame *mine = a->frame;
    const Frame *theirs = b->frame;
    uintptr_t here = a->begin;
    uintptr_t there = b->begin;
    while (mine != theirs)
        if (mine->depth >= theirs->depth) {
            here = mine->return_to - 1;
            mine = mine->parent;
        } else {
            there = theirs->return_to - 1;
            theirs = theirs->parent;
        }
    return here < there;
}

static Block *first_stale(const Lifter *l)
{
    Block *first = NULL;
    for (Block *block = l->blocks; block; block = block->next)
        if (block->stale && (!first || goes_before(block, first)))
            first = block;
    return first;
}

Block *follow_function(Lifter *l)
{
    /* At the entry, no register holds anything that the function may use. */
    l->frames = lifter_allocate(l, &l->lasting, sizeof *l->frames);
    Block *entry = add_block(l, l->frames, BEFORE_CALL);
    for (size_t k = 0; k < VARIABLES; k++)
        entry->head.variables[k] =
            value_tainted(value_of(0), is_callee_saved((Variable)k) ? TAINT_FOREIGN : TAINT_UNDEFINED,
                          k >= FLAG_CARRY && k < VECTOR_WORDS ? 1 : UINT64_MAX);

    /* Iterate to a fixed point. */
    for (Block *block = entry; block; block = first_stale(l))
        follow_block(l, block);

    /* Pass once more over the blocks that are reached, and keep their nodes. */
    l->settled = true;
    for (Block *block = note_reached(l, entry); block; block = block->next_reached)
        follow_block(l, block);
    for (const Frame *frame = l->frames; frame; frame = frame->next)
        if (frame->loops && frame->reaches_above)
            decline(l, "calls itself with arguments on the stack");
    return entry;
}

/* ---- Loops ---- */

/* A depth-first search. Every loop has an edge that leads back to a block on the search's path. */
bool mark_loops(Block *block)
{
    if (block->search == ON_PATH)
        block->heads_loop = true;
    if (block->search != UNSEARCHED)
        return block->heads_loop;

    bool has_loop = false;
    block->search = ON_PATH;
    for (const IrNode *node = block->first; node; node = node->next)
        if (node->action == DO_BRANCH || node->action == DO_JUMP)
            has_loop |= mark_loops(node->target);
    block->search = SEARCHED;
    return has_loop;
}
