#include "lib/bindings/pointees.h"

#include <string.h>

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/transfer.h"

enum {
    /* Each number that looks like an address costs a system call, so a word of the elements is passed over once it
     * has held so many. */
    MOST_FALSE_LEADS = 32,
    /* An array in device memory is sampled at its start. If that does not tell, further samples lead up to its end.
     */
    SAMPLED_BYTES = 2048,
    MOST_SAMPLES = 8,
    /* Once there is evidence enough, a host array is searched only so far. It may be long, and hold no pointers. */
    GLANCE_LENGTH = 256,
};

typedef struct {
    const Run *run;
    Depth depth;
    Pointees found;
    Extent allocation; /* That the last pointer to the device led into. The next is likely to as well. */

    /* Of device arrays. */
    size_t sample; /* Which one of each array's is next. */
    bool may_wait, lacks_sample;
} Search;

/* ---- Which words of an element count ---- */

typedef struct {
    Visitor visitor;
    size_t size;
    uint32_t words;
} WordSearch;

static void add_words_read(Visitor *visitor, const Formula *formula)
{
    WordSearch *search = (WordSearch *)visitor;
    for (size_t t = 0; t < formula->count; t++) {
        const Term *term = formula->terms[t];
        for (size_t k = 0; term->kind == TERM_CALL && k < term->count; k++) {
            const Term *operand = term->operands[k];
            const bool is_whole = operand->kind == TERM_POINTER || operand->kind == TERM_POINTEE;
            if (operand->type->size == search->size)
                search->words |=
                    is_whole || !term->function->has_gpu_text ? UINT32_MAX : term->function->words_read[k];
        }
    }
}

/* A struct may hold pointers of both kinds. Only those matter that a function reads of an argument of its size. */
static uint32_t words_that_count(const Job *job, size_t size)
{
    WordSearch search = {{.formula = add_words_read}, size, 0};
    for (const Step *step = job->steps; step; step = step->next)
        visit_step(&search.visitor, step);
    return search.words ? search.words : UINT32_MAX;
}

/* ---- Searching ---- */

/* POINTEES_NOWHERE if it is no valid address. */
static Pointees side_of(Search *search, uintptr_t address)
{
    if (search->allocation.begin <= address && address < search->allocation.end)
        return POINTEES_ON_DEVICE;
    const PointerInfo info = search->run->has_driver ? pointer_info(address) : (PointerInfo){0};
    if (!info.known)
        return is_out_of_reach(address) ? POINTEES_NOWHERE : POINTEES_ON_HOST;
    search->allocation = info.allocation;
    return POINTEES_ON_DEVICE;
}

static bool is_enough(const Search *search, Pointees found)
{
    return search->depth == TO_FIRST_POINTER ? found != POINTEES_NOWHERE : (found & POINTEES_ON_HOST) != 0;
}

/* It stops only at the end of an element. */
static void search_elements(Search *search, const char *first, ptrdiff_t stride, size_t count, size_t size)
{
    const size_t words = size / sizeof(uintptr_t);
    uint32_t counted = words ? words_that_count(search->run->job, size) & (2 * word_bit(words - 1) - 1) : 0;
    uint8_t false_leads[CHAR_BIT * sizeof counted] = {0};
    Pointees found = POINTEES_NOWHERE;
    for (size_t i = 0; counted && i < count && !is_enough(search, found); i++) {
        for (size_t word = 0; word < words; word++) {
            uintptr_t value = 0;
            if (counted & word_bit(word))
                memcpy(&value, first + (ptrdiff_t)i * stride + word * sizeof value, sizeof value);
            if (!could_be_address(value))
                continue;
            const Pointees side = side_of(search, value);
            found |= side;
            if (!side && ++false_leads[smaller(word, COUNT_OF(false_leads) - 1)] == MOST_FALSE_LEADS)
                counted &= ~word_bit(word);
        }
    }
    search->found |= found;
}

static void search_host_array(Search *search, const Iter *array)
{
    const size_t count = is_enough(search, search->found) ? smaller(array->length, GLANCE_LENGTH) : array->length;
    search_elements(search, array_address(array, search->run->bases), array->array.stride, count,
                    array->type->size);
}

/* Whatever goes wrong here will go wrong again in the run, which reports it. */
static bool fetch_sample(const Search *search, char *sample, const char *from, size_t bytes)
{
    rj_context *context = search->run->context;
    Fault ignored;
    ignored.status = RJ_OK;
    if (!gpu_enter_unless_captured(context, &ignored))
        return false;
    bool has_arrived = false;
    if (search->may_wait || !driver.query_stream(context->stream)) {
        gpu_transfer(context, sample, from, bytes, &ignored);
        has_arrived = gpu_await_stream(context, &ignored);
    }
    gpu_leave(context);
    return has_arrived;
}

static void search_device_array(Search *search, const Iter *array)
{
    char sample[SAMPLED_BYTES];
    const size_t size = smaller(array->type->size, sizeof sample);
    const size_t count = array->array.strided ? 1 : smaller(array->length, sizeof sample / size);
    const size_t first = (array->length - count) * search->sample / (MOST_SAMPLES - 1);
    if (size < sizeof(uintptr_t) || (search->sample && !first))
        return;

    const char *from = array_address(array, search->run->bases) + (ptrdiff_t)first * array->array.stride;
    if (fetch_sample(search, sample, from, count * size))
        search_elements(search, sample, (ptrdiff_t)size, count, size);
    else
        search->lacks_sample = true;
}

static void search_arrays(Search *search, bool on_host)
{
    const Run *run = search->run;
    const Iter *last = NULL;
    for (const Access *access = run->job->accesses; access && !search->lacks_sample; access = access->next) {
        const Iter *array = access->array;
        const bool is_repeated = last && last->array.buffer == array->array.buffer;
        if (is_repeated || !access->reach.reads || is_float(array->type) ||
            on_host != (location_of(run, array).memory == IN_HOST_MEMORY))
            continue;
        last = array;
        if (on_host)
            search_host_array(search, array);
        else
            search_device_array(search, array);
    }
}

Pointees pointees_of_host_data(const Run *run, Depth depth)
{
    const Buffers *buffers = &run->job->buffers;
    Search search = {.run = run, .depth = depth};
    for (size_t k = 0; k < buffers->argument_count; k++)
        if (buffers->arguments[k].kind == BUFFER_CONSTANT)
            search_elements(&search, run->bases[k], 0, 1, buffers->arguments[k].bytes);
    if (!run->report->dry)
        search_arrays(&search, true);
    return search.found;
}

bool sample_pointees(const Run *run, Depth depth, bool may_wait, Pointees *pointees)
{
    Search search = {.run = run, .depth = depth, .may_wait = may_wait};
    for (; search.sample < MOST_SAMPLES && !is_enough(&search, search.found); search.sample++)
        search_arrays(&search, false);
    *pointees |= search.found;
    return !search.lacks_sample;
}
