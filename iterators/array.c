/* Elements in memory: rj_array, rj_field and rj_scalar, and a job's temporary arrays. */
#include "iterators/kinds.h"

/* No address space is larger, so a size past this is a mistake, such as a negative length. */
#define MAX_ARRAY_BYTES ((size_t)1 << 56)
/* A longer array is taken to lie outside a core's own caches. */
#define CACHED_BYTES ((size_t)4 << 20)

rj_iter rj_array_of(rj_type type, const void *first, size_t length, ptrdiff_t stride_bytes, bool read_only)
{
    RETURN_LEAF(rj_iter, &(Draft){NODE_ARRAY, read_only, &type,
                                  .words = {(uintptr_t)first, length, word_from_signed(stride_bytes)}});
}

/* A buffer's base is aligned for its type, so the offset tells how the elements are aligned. */
static Iter *classify(Iter *it)
{
    Array *own = &it->array;
    if (it->length <= 1)
        own->stride = it->type->size;
    own->strided = own->stride != (ptrdiff_t)it->type->size;
    own->alignment = (uint32_t)power_of_two_in(own->offset | magnitude(own->stride), it->type->alignment);
    return it;
}

static Iter *array_new(Call *call, const char *argument, const Type *type, Array own, Length length)
{
    Iter *it = iter_new(call, &array_kind, type, NULL, 0);
    if (!it)
        return NULL;
    it->argument = argument;
    set_length(it, length);
    it->array = own;
    return classify(it);
}

ByteRange range_of_array(const Iter *array)
{
    const size_t span = (array->length - 1) * magnitude(array->array.stride);
    const uintptr_t begin = array->array.offset - (array->array.stride < 0 ? span : 0);
    return (ByteRange){(ptrdiff_t)begin, (ptrdiff_t)(begin + span + array->type->size)};
}

Iter *temporary(Call *call, const Type *type, Length length)
{
    if (call_failed(call))
        return NULL;
    if (is_zip(type)) {
        Iter *members[MAX_MEMBERS];
        for (size_t k = 0; k < type->count; k++)
            members[k] = temporary(call, type->members[k], length);
        return zip(call, members, type->count);
    }

    Buffers *buffers = call->buffers;
    Buffer *buffer = NEW(call, Buffer, 1);
    if (!buffer)
        return NULL;
    *buffer = (Buffer){BUFFER_TEMPORARY,
                       .side = buffers->side,
                       .scope = buffers->scope,
                       .index = buffers->count++,
                       .bytes = saturating_multiply(length.most, type->size),
                       .next = buffers->temporaries};
    buffers->temporaries = buffer;
    return array_new(call, NULL, type, (Array){.buffer = buffer, .stride = type->size}, length);
}

Iter *open_array(Call *call, const Node *node, Iter *const *children)
{
    (void)children;
    const Array own = {.buffer = node->buffer,
                       .offset = node->words[0],
                       .stride = word_to_signed(node->words[2]),
                       .read_only = node->read_only,
                       .original = true};
    const size_t length = node->words[1];
    if (length && own.buffer->is_null)
        return call_fail(call, RJ_ERROR_ARGUMENT, node->argument,
                         "an array of length %zu is a null pointer; check that it was allocated", length);
    if (saturating_multiply(length, larger(magnitude(own.stride), 1)) > MAX_ARRAY_BYTES)
        return call_fail(call, RJ_ERROR_ARGUMENT, node->argument,
                         "no memory holds an array of length %zu; check that the length is not negative", length);
    if (is_large(node->type) && (own.offset | magnitude(own.stride)) % node->type->alignment)
        return call_fail(
            call, RJ_ERROR_LIMIT, node->argument,
            "an element of more than %d bytes is not aligned for its type; align it, or pack its type too",
            MAX_VALUE_BYTES);

    Iter *it = array_new(call, node->argument, node->type, own, fixed_length(length));
    if (it && length)
        own.buffer->spanned = range_hull(own.buffer->spanned, range_of_array(it));
    return it;
}

Iter *as_bits(Call *call, Iter *it)
{
    if (call_failed(call) || !is_array(it) || !is_real(it->type))
        return it;
    Iter *copy = iter_copy(call, it);
    if (copy)
        copy->type = unsigned_twin(it->type);
    return copy;
}

Iter *read_through_bytes(Call *call, Iter *bools)
{
    Iter *bytes = as_bits(call, bools);
    const Iter *truths = converted(call, bytes, number_type(RJ_BOOL));
    if (!truths)
        return NULL;
    *bools = *truths;
    return bytes;
}

bool skips_pages(const Iter *array)
{
    return array->array.skips_pages || magnitude(array->array.stride) >= array->type->size + (size_t)PAGE_BYTES;
}

static bool narrow(Call *call, Iter *copy, View view)
{
    (void)call;
    copy->array.offset += view.first * (size_t)copy->array.stride;
    copy->array.stride *= view.step;
    return classify(copy);
}

static Iter *accept(Call *call, const Iter *it, const Type *given)
{
    (void)given;
    if (it->array.read_only)
        return call_fail(call, RJ_ERROR_ARGUMENT, it->argument,
                         "an array to be written is const; pass a pointer that is not");
    if (it->array.spacing == BY_STRIDE ? magnitude(it->array.stride) < it->type->size
                                       : it->array.spacing == OVERLAPPING)
        return call_fail(call, RJ_ERROR_ARGUMENT, it->argument,
                         "the elements to be written overlap each other; use a stride of at least their size");
    return as_written(call, it);
}

/* A processor's prefetcher stops at the end of a page. Touching the first lines of those that the next batch will
 * use gets their addresses translated, and sets it going there. */
static void prime_next_pages(const Iter *it, const char *first, Positions at)
{
    enum { PAGE = PAGE_BYTES, MOST_AHEAD = 2 * PAGE, LINE = 64, PRIMED = 4 * LINE };
    const size_t end = at.first + at.count;
    const size_t size = it->type->size;
    if (end >= it->length || it->array.strided)
        return;
    const uintptr_t next = (uintptr_t)first + end * size;
    for (uintptr_t page = round_up(next, PAGE); page < next + smaller(at.count * size, MOST_AHEAD); page += PAGE)
        for (size_t line = 0; line < PRIMED; line += LINE)
            __builtin_prefetch((const void *)(page + line), 0, 2);
}

/* Not inlined, so that a run of a short array saves no registers. */
__attribute__((noinline)) static Column read_any(const Iter *it, Batch *batch, Positions at)
{
    const char *first = array_address(it, batch->bases);
    const ptrdiff_t stride = it->array.stride;
    const bool aligned = it->array.alignment == it->type->alignment;
    if (!at.list) {
        prime_next_pages(it, first, at);
        Column column = strided_column(first + (ptrdiff_t)at.first * stride, stride);
        column.streams = !it->array.strided && it->length * it->type->size > CACHED_BYTES;
        return aligned ? column : dense_column(column_copy(batch, column, it->type, at.count), it->type);
    }
    if (aligned && is_large(it->type)) {
        const char **addresses = batch_take(batch, at.count, number_type(RJ_U64));
        for (size_t i = 0; i < at.count; i++)
            addresses[i] = first + (ptrdiff_t)at.list[i] * stride;
        return (Column){.at = (const char *)addresses, .step = sizeof *addresses, .indirect = true};
    }
    char *gathered = batch_take(batch, at.count, it->type);
    gather_elements(gathered, first, stride, at.list, at.count, it->type->size);
    return dense_column(gathered, it->type);
}

/* Whether it is a run of an array that has no page to prime, and does not stream. */
static inline bool is_short_run(const Iter *it, Positions at)
{
    return !at.list && it->length * it->type->size <= PAGE_BYTES;
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    if (!is_short_run(it, at) || it->array.alignment != it->type->alignment)
        return read_any(it, batch, at);
    const ptrdiff_t stride = it->array.stride;
    return strided_column(array_address(it, batch->bases) + (ptrdiff_t)at.first * stride, stride);
}

static void write(const Iter *it, Batch *batch, Positions at, Column column)
{
    char *first = array_address(it, batch->bases);
    const ptrdiff_t stride = it->array.stride;
    if (at.list) {
        scatter_elements(first, stride, at.list, column, at.count, it->type->size);
    } else {
        prime_next_pages(it, first, at);
        column_store(column, it->type, at.count, first + (ptrdiff_t)at.first * stride, stride);
    }
}

static void pack(const Iter *it, Packing *packing)
{
    pack_key(packing, (uint64_t)it->array.alignment << 1 | it->array.strided);
    pack_address(packing, it->array.buffer, it->array.offset);
    if (it->array.strided)
        pack_argument(packing, (uint64_t)it->array.stride);
}

static void text(const Iter *it, bool writes, Text *out)
{
    const char *verb = writes ? "store" : "load";
    if (is_dense_array(it))
        text_print(out, "%s_dense<WIDE>((char *)p.word[WORD] + i * %u, x);", verb, it->type->size);
    else if (it->array.strided)
        text_print(out, "EACH(k, N) %s<%u>((char *)(p.word[WORD] + (i + k) * p.word[WORD + 1]), x[k]);", verb,
                   it->array.alignment);
    else
        text_print(out, "EACH(k, N) %s<%u>((char *)p.word[WORD] + (i + k) * %u, x[k]);", verb, it->array.alignment,
                   it->type->size);
}

const IterKind array_kind = {"rj_array",   NODE_ARRAY,     .narrow = narrow, .accept = accept,
                             .read = read, .write = write, .pack = pack,     .text = text};
