/* Plays the caller of the function that is lifted, by the System V ABI. Numbers and pointers go into the
 * registers that the ABI gives them. Where a struct goes depends on its members, and a number that is not standard
 * may be a struct. So such a function is reached through the relay that RJ_PROTOTYPE has compiled for it. */
#include "lib/lift/lifter.h"

static IrNode *address_of(Lifter *l, size_t k)
{
    return ir_constant(l, pointer_into(l, REGION_ARGUMENT + k, 0));
}

static bool needs_relay(const Signature *signature)
{
    bool needs = signature->arity > FIRST_FLOAT_ARGUMENT;
    for (size_t k = 0; k <= signature->arity; k++)
        needs |=
            !KIND_IN(STANDARD_KINDS | 1 << RJ_VOID, signature->passings[k].kind) && !signature->passings[k].pointer;
    return needs;
}

/* Both gcc and clang extend a narrow integer to 32 bits, and clang counts on it. */
static IrNode *number_argument(Lifter *l, size_t k)
{
    const Type *type = number_type(l->signature->passings[k].kind);
    IrNode *value = load(l, address_of(l, k), 8 * type->size);
    if (type->size == 8)
        return value;
    if (is_signed(type))
        value = unary(l, DO_SIGN_EXTEND, 8 * type->size, value);
    value = unary(l, DO_COPY, 32, value);
    value->value.taints[TAINT_UNDEFINED] = ~mask_of(32);
    return value;
}

static void pass_in_registers(Lifter *l)
{
    size_t integers = 0;
    size_t floats = FIRST_FLOAT_ARGUMENT;
    for (size_t k = 1; k <= l->signature->arity; k++) {
        const Passing *passing = &l->signature->passings[k];
        const bool in_vector = !passing->pointer && is_float(number_type(passing->kind));
        set(l, argument_variables[in_vector ? floats++ : integers++],
            passing->pointer ? address_of(l, k) : number_argument(l, k));
    }
}

static IrNode *relay_argument(Lifter *l, size_t k)
{
    return l->signature->pointer_values >> k & 1 ? number_argument(l, k) : address_of(l, k);
}

static void pass_to_relay(Lifter *l, IrNode *function)
{
    for (size_t k = round_up(l->signature->arity + 1, 2); k--;)
        stack_push(l, k <= l->signature->arity ? relay_argument(l, k) : number(l, 0));
    set(l, RDI, function);
    set(l, RSI, get(l, RSP));
}

void pass_arguments(Lifter *l)
{
    IrNode *function = ir_constant(l, word_from_host(l, l->signature->address));
    if (!function->value.regions)
        decline(l, "is not part of the program or of a library that it has loaded");
    for (size_t k = 1; k <= l->signature->arity; k++)
        if (l->signature->passings[k].empty)
            decline(l, "is bound to an empty array");

    /* Start with an empty stack, and call the function or its relay. */
    set(l, RSP, ir_constant(l, pointer_into(l, REGION_STACK, MAX_STACK_BYTES)));
    if (needs_relay(l->signature)) {
        pass_to_relay(l, function);
        function = ir_constant(l, word_from_host(l, l->signature->relay));
    } else
        pass_in_registers(l);
    call_to(l, function);
}

void take_result(Lifter *l)
{
    const uint32_t kind = l->signature->passings[0].kind;
    if (!needs_relay(l->signature) && kind != RJ_VOID) {
        const Type *type = number_type(kind);
        store(l, address_of(l, 0), 8 * type->size, get(l, is_float(type) ? VECTOR_WORD(0, 0) : RAX));
    }
    const Value as_int = value_at(l->state.variables[RAX], 32);
    l->translation->can_be_negative |= needs_relay(l->signature) || range_greatest(as_int.range) > INT32_MAX;
    ir_new(l, DO_FINISH, 0, value_of(0));
}
