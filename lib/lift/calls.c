/* The lifter's handling of calls and returns.
 *
 * Calls, which are all inlined. A thread of the GPU has next to no stack, so recursion must go too. It is either
 * inlined until ranges show that it ends, or turned into a loop.
 *
 * For the loop, what follows the inner call is run first, with the arguments put aside and marks in place of the
 * result. When that returns, the function starts again. This is right for the bits in which the marks came through
 * unchanged. All others are clobbered when the function at last returns, so that any use of them is declined. */
#include "lib/lift/lifter.h"

static IrNode *return_address(Lifter *l)
{
    return ir_constant(l, pointer_into(l, REGION_SEALED, 1));
}

void stack_push(Lifter *l, IrNode *value)
{
    set(l, RSP, by_number(l, DO_SUBTRACT, 64, get(l, RSP), 8));
    store(l, get(l, RSP), 64, value);
}

IrNode *stack_pop(Lifter *l)
{
    IrNode *value = load(l, get(l, RSP), 64);
    set(l, RSP, by_number(l, DO_ADD, 64, get(l, RSP), 8));
    return value;
}

static Frame *frame_for(Lifter *l, uintptr_t entry, bool unwinds)
{
    Frame *parent = l->block->frame;
    const uintptr_t return_to = parent->parent ? l->block->end : AFTER_CALL;
    const uint64_t pointer = unwinds ? parent->stack_pointer : stack_pointer(l);

    /* A later pass over the same call finds the frame that the first one made. */
    for (Frame *frame = l->frames; frame; frame = frame->next)
        if (frame->parent == parent && frame->entry == entry && frame->return_to == return_to &&
            frame->stack_pointer == pointer && frame->unwinds == unwinds)
            return frame;
    if (parent->depth == MAX_DEPTH)
        decline(l, "nests more than %d calls", MAX_DEPTH);
    Frame *frame = lifter_allocate(l, &l->lasting, sizeof *frame);
    *frame = (Frame){parent, entry, return_to, pointer, parent->depth + 1, .unwinds = unwinds, .next = l->frames};
    l->frames = frame;
    return frame;
}

static void forget_below_stack_pointer(Lifter *l)
{
    slots_forget(&l->state, 0, stack_pointer(l), false);
}

/* ---- Recursion as a loop ---- */

static bool is_scratch(Variable variable)
{
    return variable < KEPT_ARGUMENTS && !is_callee_saved(variable);
}

static IrNode *clobbered(Lifter *l, Variable variable)
{
    const bool is_flag = variable >= FLAG_CARRY && variable < VECTOR_WORDS;
    return ir_constant(l, value_tainted(value_of(0), TAINT_FOREIGN, is_flag ? 1 : UINT64_MAX));
}

static void begin_unwinding(Lifter *l, uintptr_t entry)
{
    /* Put the arguments aside, and clobber what a call would. */
    for (size_t k = 0; k < ARGUMENT_VARIABLES; k++)
        set(l, (Variable)(KEPT_ARGUMENTS + k), get(l, argument_variables[k]));
    for (Variable variable = 0; variable < VARIABLES; variable++)
        if (is_scratch(variable))
            set(l, variable, clobbered(l, variable));

    /* Mark each result register with an origin of its own, and go on after the call. */
    for (size_t k = 0; k < RESULT_VARIABLES; k++) {
        Value *mark = &l->state.variables[result_variables[k]];
        mark->range = range_any(64);
        mark->origin = (uint32_t)k + 1;
        mark->shared = 64;
    }
    l->block->frame->loops = true;
    jump(l, frame_for(l, entry, true), l->block->end);
}

static void note_clobbered_bits(Lifter *l, Frame *frame)
{
    for (size_t k = 0; k < RESULT_VARIABLES; k++) {
        const Value *value = &l->state.variables[result_variables[k]];
        const uint64_t lost = value->origin == k + 1 ? ~mask_of(value->shared) : UINT64_MAX;
        if (!(lost & ~frame->clobbered[k]))
            continue;
        frame->clobbered[k] |= lost;
        for (Block *block = l->blocks; block; block = block->next)
            block->stale |= block->frame == frame;
    }
}

static void finish_unwinding(Lifter *l, const Frame *frame)
{
    note_clobbered_bits(l, frame->parent);
    for (Variable variable = 0; variable < VARIABLES; variable++)
        if (is_scratch(variable))
            set(l, variable, clobbered(l, variable));

    /* Restore the arguments, and jump back to the function's entry. */
    for (size_t k = 0; k < ARGUMENT_VARIABLES; k++) {
        IrNode *argument = get(l, (Variable)(KEPT_ARGUMENTS + k));
        /* It could point into the frame that has just gone. */
        const bool dangles = argument->value.regions & region_bit(REGION_STACK) || argument->value.addresses.bits;
        if (!dangles)
            set(l, argument_variables[k], argument);
    }
    forget_below_stack_pointer(l);
    jump(l, frame->parent, frame->entry);
}

static void clobber_results(Lifter *l, const Frame *frame)
{
    for (Variable variable = 0; variable < VARIABLES; variable++) {
        uint64_t lost = is_scratch(variable) ? clobbered(l, variable)->value.taints[TAINT_FOREIGN] : 0;
        for (size_t k = 0; k < RESULT_VARIABLES; k++)
            if (result_variables[k] == variable)
                lost = frame->clobbered[k];
        Value *value = &l->state.variables[variable];
        if (lost)
            *value = value_clobbered(*value, TAINT_FOREIGN, lost);
    }
}

/* ---- Calls and returns ---- */

bool is_running(const Frame *frame, uintptr_t entry)
{
    return frame && (frame->entry == entry || is_running(frame->parent, entry));
}

static void enter(Lifter *l, IrNode *truth, uintptr_t address)
{
    branch(l, truth, frame_for(l, address, false), address);
}

void call_to(Lifter *l, IrNode *target)
{
    if (l->block->frame->unwinds)
        decline(l, "makes another call after calling itself");

    /* A direct call of a function that is running is recursion. */
    const Value *value = &target->value;
    const bool is_direct =
        is_known(value) && value->regions && first_region(l, value->regions)->kind == REGION_IMAGE;
    const uintptr_t entry = is_direct ? host_address(first_region(l, value->regions), value->range.low) : 0;
    if (entry && is_running(l->block->frame, entry)) {
        l->met_recursion = true;
        if (!l->strategy.inlines_recursion) {
            begin_unwinding(l, entry);
            return;
        }
    }

    /* Inline the call, with a frame for each target that it may have. */
    forget_below_stack_pointer(l);
    stack_push(l, return_address(l));
    dispatch_on(l, target, enter);
}

void return_from(Lifter *l)
{
    const Frame *frame = l->block->frame;

    /* The return address must be the one that the call pushed. */
    const Value found = slots_read(&l->state, frame->stack_pointer, 8);
    const Value pushed = return_address(l)->value;
    if (stack_pointer(l) != frame->stack_pointer || found.regions != pushed.regions || !is_known(&found) ||
        found.range.low != pushed.range.low)
        decline(l, "returns to another place than it was called from");
    if (frame->unwinds) {
        finish_unwinding(l, frame);
        return;
    }

    /* Pop it, and go on in the caller's frame. */
    set(l, RSP, by_number(l, DO_ADD, 64, get(l, RSP), 8));
    forget_below_stack_pointer(l);
    if (frame->loops)
        clobber_results(l, frame);
    jump(l, frame->parent, frame->return_to);
}
