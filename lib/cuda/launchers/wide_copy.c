/* The shape and launch of kernels/wide_copy.cuh. */
#include "lib/cuda/launchers/copy.h"

enum {
    THREADS = 256,
    BLOCKS = 4,
    /* A thread moves a struct of up to this size by itself, as it does a number. */
    MOST_NARROW_BYTES = 16,
    /* What a thread has in flight: so many loads, unless they come to more bytes than this. */
    LOADS = 8,
    LOAD_BYTES = 64,
    /* The structs of one element that a warp moves together. Their list must fit in any card's shared memory. */
    MOST_MOVES = 8,
    MOVE_BYTES = 20,
};

static bool is_wide(const Type *type)
{
    return type->kind == RJ_BYTES && type->size > MOST_NARROW_BYTES;
}

static size_t count_members(const Type *type, bool (*test)(const Type *))
{
    size_t count = test(type);
    for (size_t k = 0; k < type->count; k++)
        count += count_members(type->members[k], test);
    return count;
}

/* ---- Handling wide structs by their addresses, as large ones always are ---- */

/* How many of its first children have its elements, or their members, as they are. */
static size_t holding_children(const Iter *it)
{
    return it->kind == &zip_kind ? it->count : it->kind->node == NODE_PERMUTED;
}

/* Whether each wide struct comes straight from an array, or goes straight to one. */
static bool only_moves(const Iter *it)
{
    if (is_array(it) || !count_members(it->type, is_wide))
        return true;
    for (size_t k = 0; k < holding_children(it); k++)
        if (!only_moves(it->children[k]))
            return false;
    return holding_children(it);
}

/* A step that works in place must read each element before it writes any of it. */
static bool can_use_addresses(const Step *step)
{
    return !step->in_place && only_moves(step->copy.in) && only_moves(step->copy.out);
}

static Iter *by_address(Call *call, Iter *it)
{
    if (!count_members(it->type, is_wide))
        return it;
    Iter *copy = call_copy(call, it, sizeof *it);
    Type *type = call_copy(call, it->type, sizeof *type);
    if (!type)
        return it;
    copy->type = type;
    if (is_array(it)) {
        type->by_address = true;
        return copy;
    }

    /* Any other takes its type from its children. */
    const Type **members = NEW(call, const Type *, it->count);
    copy->children = call_copy(call, it->children, it->count * sizeof(Iter *));
    if (call_failed(call))
        return it;
    for (size_t k = 0; k < holding_children(it); k++) {
        copy->children[k] = by_address(call, it->children[k]);
        members[k] = copy->children[k]->type;
    }
    type->members = members;
    copy->type = it->kind == &zip_kind ? type : members[0];
    return copy;
}

/* ---- The plan ---- */

bool suits_wide_copy(const Step *step)
{
    const Type *type = step->copy.in->type;
    return holds_large(type) || (count_members(type, is_wide) && can_use_addresses(step));
}

void plan_wide_copy(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"wide_copy", NULL};
    Step *generated = call_copy(call, step, sizeof *step);
    if (!generated)
        return;
    const bool uses_addresses = can_use_addresses(step);
    if (uses_addresses) {
        generated->copy.in = by_address(call, step->copy.in);
        generated->copy.out = by_address(call, step->copy.out);
    }

    const size_t moves = smaller(count_members(generated->copy.in->type, is_large), MOST_MOVES);
    const size_t shared_bytes = THREADS * (moves * MOVE_BYTES + sizeof(uint32_t));
    plan->spec.step = generated;
    plan->spec.variant = (Variant){"wide_copy.cuh",
                                   {{"THREADS", THREADS},
                                    {"BLOCKS", BLOCKS},
                                    {"LOADS", LOADS},
                                    {"LOAD_BYTES", LOAD_BYTES},
                                    {"MOVES", moves},
                                    {"SHARED_BYTES", shared_bytes},
                                    {"USES_ADDRESSES", uses_addresses}}};
    plan->entries = entries;

    const PlainParameters q = {{.length = step->length}};
    add_tiled_launch(call, plan,
                     (Launch){0, {divide_up(step->length, THREADS), THREADS, shared_bytes}, PARAMETERS(q)});
}
