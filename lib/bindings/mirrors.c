#include "lib/bindings/mirrors.h"

#include "lib/bindings/lengths.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/transfer.h"

/* An array of which every element is written. */
typedef struct Output {
    const Iter *array;
    Extent home;
    const Mirror *mirror;
    struct Output *next;
} Output;

static uintptr_t origin(const Mirror *mirror)
{
    return mirror->home.begin - mirror->home.begin % BLOCK_ALIGNMENT;
}

/* The address may lie outside the mirror, as a buffer's base can. */
static char *image_of(const Mirror *mirror, uintptr_t address)
{
    return (char *)((uintptr_t)mirror->at + (address - origin(mirror)));
}

static bool has_gaps(const Iter *array)
{
    return magnitude(array->array.stride) != array->type->size;
}

static Extent used_extent(const Run *run, const Mirrors *mirrors, const Buffer *buffer)
{
    ByteRange used = {0, 0};
    for (const Access *access = mirrors->accesses; access; access = access->next)
        if (access->array->array.buffer == buffer)
            used = range_hull(used, range_of_array(access->array));
    return extent_at(run->bases[buffer->index], used);
}

/* ---- Laying them out ---- */

/* Lists an access with its array at the length that it has in this run. A bad index reads element 0 even of an
 * array that turns out empty, and a function that is given a pointer may use the whole capacity. */
static void list_access(const Run *run, char *const *counts, Mirrors *mirrors, Access access)
{
    const size_t length =
        access.reach.pointed ? access.array->length : length_in_run(run, counts, length_in(access.array));
    access.fills &= length && (counts || !run->job->condition);
    if (length < access.array->length) {
        access.array = call_copy(run->call, access.array, sizeof *access.array);
        if (access.array)
            set_length(access.array, fixed_length(larger(length, 1)));
    }
    access.next = mirrors->accesses;
    Access *listed = call_copy(run->call, &access, sizeof access);
    if (listed)
        mirrors->accesses = listed;
}

/* The host can store a strided array's elements one by one. On the device, only the comparison finds them. */
static bool fills_its_array(const Access *access, Memory memory)
{
    return access->fills && (memory == IN_HOST_MEMORY || !has_gaps(access->array));
}

/* Adds a mirror of the access's buffer, which takes in all those that it overlaps. */
static void cover(const Run *run, Mirrors *mirrors, const Access *access)
{
    const bool filled = fills_its_array(access, mirrors->memory);
    Mirror joined = {.home = used_extent(run, mirrors, access->array->array.buffer),
                     .needs_content = !filled,
                     .is_written = access->reach.writes,
                     .is_compared = access->reach.writes && !filled,
                     .is_staged = filled && has_gaps(access->array)};
    for (Mirror **place = &mirrors->list; *place;) {
        const Mirror *other = *place;
        if (!extents_overlap(other->home, joined.home)) {
            place = &(*place)->next;
            continue;
        }
        joined.home.begin = smaller(joined.home.begin, other->home.begin);
        joined.home.end = larger(joined.home.end, other->home.end);
        joined.needs_content |= other->needs_content;
        joined.is_written |= other->is_written;
        joined.is_compared |= other->is_compared;
        joined.is_staged |= other->is_staged;
        *place = other->next;
    }
    joined.bytes = joined.home.end - origin(&joined);
    joined.next = mirrors->list;
    Mirror *mirror = call_copy(run->call, &joined, sizeof joined);
    if (mirror)
        mirrors->list = mirror;
}

static const Mirror *mirror_of(const Mirrors *mirrors, uintptr_t address)
{
    const Mirror *mirror = mirrors->list;
    while (address < mirror->home.begin || address >= mirror->home.end)
        mirror = mirror->next;
    return mirror;
}

static void list_output(const Run *run, Mirrors *mirrors, const Iter *array)
{
    const Extent home = extent_of(run, array);
    const Mirror *mirror = mirror_of(mirrors, home.begin);
    if (mirror->is_compared)
        return;
    for (const Output *other = mirrors->outputs; other; other = other->next)
        if (other->home.begin == home.begin && other->home.end == home.end &&
            other->array->array.stride == array->array.stride && other->array->length == array->length)
            return;
    Output *output = call_copy(run->call, &(Output){array, home, mirror, mirrors->outputs}, sizeof *output);
    if (output)
        mirrors->outputs = output;
}

bool mirrors_plan(const Run *run, char *const *counts, Memory memory, Mirrors *mirrors)
{
    *mirrors = (Mirrors){.memory = memory};
    if (!uses_memory(run, memory))
        return true;

    for (const Access *access = run->job->accesses; access; access = access->next)
        if (location_of(run, access->array).memory == memory)
            list_access(run, counts, mirrors, *access);

    /* The mirrors, and then the outputs within them. */
    for (const Access *access = mirrors->accesses; access; access = access->next)
        cover(run, mirrors, access);
    for (const Access *access = mirrors->accesses; access && !call_failed(run->call); access = access->next)
        if (access->reach.writes)
            list_output(run, mirrors, access->array);

    /* The host memory that they pass through. A mirror of device memory is on the host already. */
    for (Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        const bool replaces_input = run->all_or_nothing && mirror->is_written && mirror->needs_content;
        mirror->is_staged = memory == IN_HOST_MEMORY && (mirror->is_staged || mirror->is_compared);
        mirror->needs_backup = memory == IN_HOST_MEMORY && replaces_input && !mirror->is_staged;
        const size_t copies = (size_t)mirror->is_staged + mirror->is_compared + mirror->needs_backup;
        mirrors->host_bytes =
            saturating_add(mirrors->host_bytes, copies * whole_blocks(extent_bytes(mirror->home)));
    }
    return !call_failed(run->call);
}

size_t mirrors_traffic(const Mirrors *mirrors)
{
    size_t bytes = 0;
    for (const Mirror *mirror = mirrors->list; mirror; mirror = mirror->next)
        bytes += ((size_t)mirror->needs_content + mirror->is_written) * extent_bytes(mirror->home);
    return bytes;
}

/* ---- Filling them ---- */

/* The snapshot must hold the very bytes that the mirror gets, though another thread may be writing beside ours. So
 * the data passes through it. */
static void fill_through_snapshot(const Run *run, const Mirror *mirror, Memory memory)
{
    const size_t bytes = extent_bytes(mirror->home);
    char *image = image_of(mirror, mirror->home.begin);
    const char *home = (const char *)mirror->home.begin;
    if (memory == IN_HOST_MEMORY) {
        if (gpu_await_stream(run->context, &run->call->fault))
            copy_on_all_cores(run->context, mirror->before, home, bytes);
        cross_bus(run, image, mirror->before, bytes);
    } else {
        cross_bus(run, mirror->before, home, bytes);
        if (gpu_await_stream(run->context, &run->call->fault))
            copy_on_all_cores(run->context, image, mirror->before, bytes);
    }
}

static char **mirrored_bases(const Run *run, const Mirrors *mirrors)
{
    const Buffers *buffers = &run->job->buffers;
    char **bases = call_copy(run->call, run->bases, buffers->count * sizeof *bases);
    for (size_t k = 0; bases && k < buffers->argument_count; k++) {
        const Buffer *buffer = &buffers->arguments[k];
        if (!range_is_empty(buffer->used) && run->locations[k].memory == mirrors->memory)
            bases[k] = image_of(mirror_of(mirrors, used_extent(run, mirrors, buffer).begin), (uintptr_t)bases[k]);
    }
    return bases;
}

char **mirrors_fill(const Run *run, const Mirrors *mirrors, char *host)
{
    if (!mirrors->list)
        return run->bases;
    for (Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        const size_t bytes = extent_bytes(mirror->home);
        if (mirror->is_staged) {
            mirror->after = host;
            host += whole_blocks(bytes);
        }
        if (mirror->is_compared || mirror->needs_backup) {
            mirror->before = host;
            host += whole_blocks(bytes);
        }
        if (mirror->is_compared)
            fill_through_snapshot(run, mirror, mirrors->memory);
        else if (mirror->needs_content)
            cross_bus(run, image_of(mirror, mirror->home.begin), (const void *)mirror->home.begin, bytes);
    }
    return mirrored_bases(run, mirrors);
}

/* ---- Backups. They cover only the outputs, which are dense. ---- */

static char *backup_of(const Output *output)
{
    return output->mirror->before + (output->home.begin - output->mirror->home.begin);
}

void mirrors_back_up(const Run *run, Mirrors *mirrors)
{
    if (mirrors->has_backups || call_failed(run->call))
        return;
    for (const Output *output = mirrors->outputs; output; output = output->next)
        if (output->mirror->needs_backup)
            copy_on_all_cores(run->context, backup_of(output), (const char *)output->home.begin,
                              extent_bytes(output->home));
    mirrors->has_backups = true;
}

static void restore_backups(const Run *run, const Mirrors *mirrors)
{
    for (const Output *output = mirrors->outputs; output && mirrors->has_backups; output = output->next)
        if (output->mirror->needs_backup)
            copy_on_all_cores(run->context, (char *)output->home.begin, backup_of(output),
                              extent_bytes(output->home));
}

/* ---- Sending them home ---- */

/* Where the host finds what the job has left for an address, if it does not go straight there. */
static char *arrival_of(const Mirror *mirror, uintptr_t address)
{
    if (mirror->is_mapped)
        return image_of(mirror, address);
    return mirror->is_staged ? mirror->after + (address - mirror->home.begin) : NULL;
}

static void cross_back(const Run *run, const Mirror *mirror, Extent extent)
{
    char *arrival = arrival_of(mirror, extent.begin);
    if (!mirror->is_mapped)
        cross_bus(run, arrival ? arrival : (void *)extent.begin, image_of(mirror, extent.begin),
                  extent_bytes(extent));
}

static void store_output(const Run *run, const Output *output)
{
    const Iter *array = output->array;
    const char *arrival = arrival_of(output->mirror, output->home.begin);
    if (!arrival)
        return;
    if (!has_gaps(array)) {
        copy_on_all_cores(run->context, (char *)output->home.begin, arrival, extent_bytes(output->home));
        return;
    }
    char *first = array_address(array, run->bases);
    const Column elements = strided_column(arrival_of(output->mirror, (uintptr_t)first), array->array.stride);
    column_store(elements, array->type, array->length, first, array->array.stride);
}

static Changes changes_of(const Mirror *mirror, const char *after)
{
    return (Changes){(char *)mirror->home.begin, mirror->before, after, extent_bytes(mirror->home)};
}

void mirrors_send_home(const Run *run, Mirrors *mirrors)
{
    mirrors_back_up(run, mirrors);

    /* Over the bus. */
    for (const Output *output = mirrors->outputs; output; output = output->next)
        cross_back(run, output->mirror, output->home);
    for (const Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        if (!mirror->is_compared)
            continue;
        if (mirrors->memory == IN_HOST_MEMORY)
            cross_back(run, mirror, mirror->home);
        else
            write_changes_to_device(run, changes_of(mirror, image_of(mirror, mirror->home.begin)),
                                    mirrors->copy_changes);
    }
    if (!gpu_drain(run->context, &run->call->fault) || call_failed(run->call)) {
        restore_backups(run, mirrors);
        return;
    }

    /* Into the user's arrays. Nothing can fail from here on. */
    for (const Output *output = mirrors->outputs; output; output = output->next)
        store_output(run, output);
    for (const Mirror *mirror = mirrors->list; mirror; mirror = mirror->next)
        if (mirror->is_compared && mirror->is_staged)
            write_changes_to_host(run->context, changes_of(mirror, mirror->after));
}
