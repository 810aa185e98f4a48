/* Outputs may overlap inputs in any way, with the result as if the inputs were read first. */
#include "lib/job/overlap.h"

#include <string.h>

/* An array as `size` bytes every `pitch`, from the lowest address up, like the teeth of a comb. */
typedef struct {
    Extent extent;
    size_t size, pitch;
} Comb;

static Comb comb_of(const Call *call, const Iter *array)
{
    const Extent extent = extent_at(call->bases[array->array.buffer->index], range_of_array(array));
    const size_t pitch = magnitude(array->array.stride);
    const size_t whole = extent.end - extent.begin;
    return pitch > array->type->size ? (Comb){extent, array->type->size, pitch} : (Comb){extent, whole, whole};
}

/* Where the first tooth that ends past `address` begins, were the comb to go on. */
static uintptr_t tooth_from(Comb comb, uintptr_t address)
{
    if (address < comb.extent.begin + comb.size)
        return comb.extent.begin;
    return comb.extent.begin + ((address - comb.extent.begin - comb.size) / comb.pitch + 1) * comb.pitch;
}

/* The way in which the teeth of one comb fall on the other repeats, so only one period is tried. */
bool share_bytes(const Call *call, const Iter *first, const Iter *second)
{
    const Comb a = comb_of(call, first);
    const Comb b = comb_of(call, second);
    if (!extents_overlap(a.extent, b.extent))
        return false;
    const Comb coarse = a.pitch > b.pitch ? a : b;
    const Comb fine = a.pitch > b.pitch ? b : a;
    const uintptr_t end = smaller(a.extent.end, b.extent.end);
    size_t tries = fine.pitch / common_divisor(coarse.pitch, fine.pitch) + 1;
    for (uintptr_t at = tooth_from(coarse, fine.extent.begin); at < end && tries--; at += coarse.pitch)
        if (tooth_from(fine, at) < smaller(at + coarse.size, fine.extent.end))
            return true;
    return false;
}

/* Whether element i of `a` touches no element of `b` but `i - lag`. */
static bool in_step(const Call *call, const Iter *a, const Iter *b, size_t lag)
{
    const uintptr_t a_start = (uintptr_t)array_address(a, call->bases) + lag * (size_t)a->array.stride;
    const uintptr_t b_start = (uintptr_t)array_address(b, call->bases);
    const uintptr_t begin = smaller(a_start, b_start);
    const uintptr_t end = larger(a_start + a->type->size, b_start + b->type->size);
    return a->array.stride == b->array.stride && end - begin <= larger(magnitude(a->array.stride), a->type->size);
}

static bool at_same_positions(Call *call, Reach input, Reach output)
{
    const Iter *a = input.map;
    const Iter *b = output.map;
    if (!a || !b)
        return input.parallel && output.parallel;
    return a->kind->one_to_one && same_elements(call, a, b);
}

static bool reads_previous(const Call *call, const Access *input, const Access *output)
{
    return input->step == output->step && output->step->allowed_overlap == OVERLAP_PREVIOUS &&
           input->operand->in_place && input->reach.parallel && output->reach.parallel &&
           in_step(call, input->array, output->array, 1);
}

static bool step_allows(Call *call, const Access *input, const Access *output)
{
    const Step *step = output->step;
    if (input->step != step || output->reach.pointed || input->operand->use == OPERAND_LENGTH)
        return false;
    const bool are_in_place_operands = input->operand->in_place && output->operand->in_place;
    switch (step->allowed_overlap) {
    case OVERLAP_NONE:
        return false;
    case OVERLAP_ANY:
        return true;
    case OVERLAP_SAME_ITERATOR:
        return are_in_place_operands;
    case OVERLAP_SAME_POSITION:
    case OVERLAP_PREVIOUS:
        break;
    }

    /* A large element is read only as it is written, by when another member of a zip may have replaced it. */
    if (is_large(input->array->type) && output->array != operand_iter(step, output->operand))
        return false;
    return are_in_place_operands && at_same_positions(call, input->reach, output->reach) &&
           in_step(call, input->array, output->array, 0);
}

static bool runs_before(const Step *first, const Step *second)
{
    while (first && first->next != second)
        first = first->next;
    return first;
}

/* The steps that copy inputs go before all others, in the order in which they are made. */
typedef struct {
    Call *call;
    Step **end;
} Copies;

/* Makes `input` read a copy that is taken before any other step runs. */
static void read_first(Copies *copies, const Access *access)
{
    Call *call = copies->call;
    Iter *input = access->array;
    const bool one_value = input->array.stride == 0;
    Iter *from = call_copy(call, one_value ? prefix(call, input, fixed_length(1)) : input, sizeof *input);
    Iter *to = from ? temporary(call, from->type, length_in(from)) : NULL;
    Step *step = NEW(call, Step, 1);
    if (!to || !step)
        return;
    *step =
        (Step){PRIMITIVE_COPY, to->length, to->exact_length, .copy = {.in = from, .out = to}, .next = *copies->end};
    if (access->operand->use != OPERAND_LENGTH)
        depend_on_condition(call, step);
    *copies->end = step;
    copies->end = &step->next;

    input->array = to->array;
    if (one_value) {
        input->array.stride = 0;
        input->array.strided = true;
    }
}

static void protect_input(Copies *copies, const Access *input, const Access *output)
{
    if (!input->array->array.original || is_temporary(input->array) || runs_before(input->step, output->step))
        return;
    if (!share_bytes(copies->call, input->array, output->array))
        return;
    if (step_allows(copies->call, input, output)) {
        output->step->in_place = true;
    } else if (reads_previous(copies->call, input, output)) {
        output->step->in_place = true;
        output->step->reads_previous = true;
    } else {
        read_first(copies, input);
    }
}

/* Several steps may write one argument, and a function may be given one array more than once. */
static void separate_outputs(Call *call, const Access *a, const Access *b)
{
    const char *name = a->array->argument;
    const char *other = b->array->argument;
    const bool one_argument = strcmp(name, other) == 0;
    if ((a->reach.pointed && b->reach.pointed) || (one_argument && a->step != b->step))
        return;
    if (share_bytes(call, a->array, b->array))
        call_fail(call, RJ_ERROR_ARGUMENT, name,
                  "it overlaps %s, and both are written; give each its own memory, or write them in two calls",
                  one_argument ? "another of its members" : other);
}

/* The copy for an empty input writes what its step would have. */
static bool is_output(const Access *access)
{
    return access->reach.writes && access->operand->use != OPERAND_EMPTY_OUT;
}

static void protect_inputs(Copies *copies, bool of_lengths)
{
    const Job *job = copies->call->job;
    for (const Access *output = job->accesses; output; output = output->next) {
        if (!is_output(output))
            continue;
        for (const Access *input = job->accesses; input && !call_failed(copies->call); input = input->next)
            if (!input->reach.writes && (input->operand->use == OPERAND_LENGTH) == of_lengths)
                protect_input(copies, input, output);
    }
}

bool resolve_overlaps(Call *call)
{
    Job *job = call->job;
    for (const Access *output = job->accesses; output; output = output->next)
        for (const Access *other = output->next; other && is_output(output); other = other->next)
            if (is_output(other))
                separate_outputs(call, output, other);

    /* Counts come first, since the other copies depend on them. */
    Copies copies = {call, &job->steps};
    if (job->condition)
        protect_inputs(&copies, true);
    protect_inputs(&copies, false);
    return copies.end != &job->steps;
}
