#include "benchmarks/arrays.h"

#include <stdlib.h>

enum { MOST_ARRAYS = 12, SPOILT = 0xA5 };

typedef enum { INPUT, OUTPUT, IN_PLACE, SPARE } Role;

typedef struct {
    Role role;
    size_t bytes; /* A whole number of words, for the checksum. */
    void *memory, *saved;
} Array;

static Array arrays[MOST_ARRAYS];
static Array *end = arrays;
static char *copy_room;

static void *add(Role role, size_t bytes)
{
    if (end == arrays + MOST_ARRAYS)
        abort();
    bytes = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    *end = (Array){role, bytes, platform_allocate(bytes), NULL};
    platform_set(end->memory, 0, bytes);
    return end++->memory;
}

void *input_array(Work *work, size_t bytes)
{
    work->traffic += bytes;
    return add(INPUT, bytes);
}

void *output_array(Work *work, size_t bytes)
{
    work->traffic += bytes;
    return add(OUTPUT, bytes);
}

void *in_place_array(Work *work, size_t bytes)
{
    work->traffic += 2 * bytes;
    return add(IN_PLACE, bytes);
}

void *spare_array(size_t bytes)
{
    return add(SPARE, bytes);
}

void *input_steps(Work *work, Format format)
{
    const size_t size = format == AS_I64 || format == AS_F64 ? sizeof(int64_t) : sizeof(int32_t);
    void *steps = input_array(work, work->n * size);
    platform_random(steps, work->n, format, -1, 3);
    return steps;
}

rj_status plain_copy(Work *work)
{
    const size_t alignment = 256;
    const size_t half = (work->traffic / 2 + alignment - 1) / alignment * alignment;
    if (!copy_room)
        copy_room = spare_array(2 * half);
    platform_copy(copy_room + half, copy_room, work->traffic / 2);
    return RJ_OK;
}

void arrays_save(void)
{
    for (Array *array = arrays; array < end; array++) {
        if (array->role != IN_PLACE)
            continue;
        array->saved = platform_allocate(array->bytes);
        platform_copy(array->saved, array->memory, array->bytes);
    }
}

void arrays_restore(void)
{
    for (const Array *array = arrays; array < end; array++)
        if (array->role == IN_PLACE)
            platform_copy(array->memory, array->saved, array->bytes);
}

void arrays_spoil(void)
{
    for (const Array *array = arrays; array < end; array++)
        if (array->role == OUTPUT)
            platform_set(array->memory, SPOILT, array->bytes);
}

uint64_t arrays_checksum(void)
{
    uint64_t sum = 0;
    for (const Array *array = arrays; array < end; array++)
        if (array->role == OUTPUT || array->role == IN_PLACE)
            sum = scramble(sum) + platform_checksum(array->memory, array->bytes / sizeof(uint64_t));
    return sum;
}

size_t arrays_input_bytes(void)
{
    size_t bytes = 0;
    for (const Array *array = arrays; array < end; array++)
        if (array->role == INPUT || array->role == IN_PLACE)
            bytes += array->bytes;
    return bytes;
}

void arrays_free(void)
{
    while (end > arrays) {
        end--;
        platform_free(end->memory);
        platform_free(end->saved);
    }
    copy_room = NULL;
}
