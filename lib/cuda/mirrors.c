#include "lib/cuda/mirrors.h"

#include <stdlib.h>

#include "lib/cuda/gpu.h"

/* An output that has to go home. */
typedef struct Return {
    Iter home;
    const Mirror *mirror;
    bool by_element; /* What lies between its elements may be another thread's to write. */
    struct Return *next;
} Return;

static uintptr_t origin(const Mirror *mirror)
{
    return mirror->home.begin - mirror->home.begin % BLOCK_ALIGNMENT;
}

static char *image_of(const Mirror *mirror, uintptr_t address)
{
    return mirror->block.at + (address - origin(mirror));
}

static bool is_overwritten(const Access *access, Memory memory)
{
    const bool filled = access->reach.parallel && !access->reach.reads && (access->step->fills >> access->role & 1);
    return filled && (memory == IN_HOST_MEMORY || !access->array->array.strided);
}

/* Adds a mirror that takes in all those which it overlaps. */
static void cover(Call *call, Mirrors *mirrors, Extent extent, bool needs_content)
{
    for (Mirror **place = &mirrors->list; *place;) {
        const Mirror *other = *place;
        if (other->home.begin < extent.end && extent.begin < other->home.end) {
            extent = (Extent){smaller(extent.begin, other->home.begin), larger(extent.end, other->home.end)};
            needs_content |= other->needs_content;
            *place = other->next;
        } else {
            place = &(*place)->next;
        }
    }
    Mirror *mirror = NEW(call, Mirror, 1);
    if (!mirror) return;
    *mirror = (Mirror){.home = extent, .needs_content = needs_content, .next = mirrors->list};
    mirror->block.bytes = extent.end - origin(mirror);
    mirrors->list = mirror;
}

static Mirror *mirror_of(const Mirrors *mirrors, uintptr_t address)
{
    Mirror *mirror = mirrors->list;
    while (address < mirror->home.begin || address >= mirror->home.end) mirror = mirror->next;
    return mirror;
}

/* Returns the bytes that it needs to bounce through. */
static size_t plan_return(Call *call, Mirrors *mirrors, const Iter *array, Memory memory)
{
    const Extent extent = extent_of(array);
    for (const Return *other = mirrors->returns; other; other = other->next)
        if (other->home.array.offset == array->array.offset && other->home.array.stride == array->array.stride &&
            extent_of(&other->home).end == extent.end && other->home.length == array->length)
            return 0;
    const bool by_element = memory == IN_HOST_MEMORY && magnitude(array->array.stride) != array->type->size;
    const Return back = {*array, mirror_of(mirrors, extent.begin), by_element, mirrors->returns};
    Return *copy = call_copy(call, &back, sizeof back);
    if (copy) mirrors->returns = copy;
    return by_element ? extent.end - extent.begin : 0;
}

bool mirrors_make(Job *job, Memory memory, Mirrors *mirrors)
{
    Call *call = &job->call;
    size_t bounce_bytes = 0;
    mirrors->memory = memory;
    for (const Access *access = job->accesses; access; access = access->next)
        if (access->memory == memory)
            cover(call, mirrors, extent_of(access->array), !is_overwritten(access, memory));
    for (const Access *access = job->accesses; access && !call_failed(call); access = access->next)
        if (access->memory == memory && access->reach.writes)
            bounce_bytes = larger(bounce_bytes, plan_return(call, mirrors, access->array, memory));
    if (bounce_bytes && !(mirrors->bounce = host_allocate(job->context, bounce_bytes)))
        fault_out_of_memory(&call->fault);
    return !call_failed(call);
}

static void cross(Job *job, void *to, const void *from, Extent extent)
{
    gpu_transfer(job, to, from, extent.end - extent.begin);
    job->context->report.copied_bytes += extent.end - extent.begin;
}

static void point_at_mirrors(Job *job, const Mirrors *mirrors)
{
    for (const Access *access = job->accesses; access; access = access->next) {
        Array *array = &access->array->array;
        if (access->memory != mirrors->memory || array->block) continue;
        Mirror *mirror = mirror_of(mirrors, array->offset);
        array->block = &mirror->block, array->offset -= origin(mirror);
    }
}

void mirrors_fill(Job *job, const Mirrors *mirrors)
{
    if (mirrors->list) point_at_mirrors(job, mirrors);
    for (const Mirror *mirror = mirrors->list; mirror; mirror = mirror->next)
        if (mirror->needs_content)
            cross(job, image_of(mirror, mirror->home.begin), (void *)mirror->home.begin, mirror->home);
}

static void store_elements(const Iter *home, const char *first)
{
    const ptrdiff_t stride = home->array.stride;
    column_store((Column){.at = first, .step = stride}, home->type, home->length, array_address(home), stride);
}

static void send_home(Job *job, const Return *back, char *bounce)
{
    const Iter *home = &back->home;
    const Extent extent = extent_of(home);
    if (back->mirror->shared) {
        store_elements(home, image_of(back->mirror, home->array.offset));
        return;
    }
    cross(job, back->by_element ? bounce : (void *)extent.begin, image_of(back->mirror, extent.begin), extent);
    job->context->gpu->busy = true;
    if (back->by_element && !call_failed(&job->call) && gpu_drain(job->context, &job->call.fault))
        store_elements(home, bounce + (home->array.offset - extent.begin));
}

void mirrors_send_home(Job *job, const Mirrors *mirrors)
{
    for (const Return *back = mirrors->returns; back && !call_failed(&job->call); back = back->next)
        send_home(job, back, mirrors->bounce);
}

void mirrors_free(Mirrors *mirrors)
{
    free(mirrors->bounce);
}
