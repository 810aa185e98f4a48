#include "lib/cuda/runtime/host_memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/cuda/runtime/pointers.h"

/* ---- The list. A line of it is "begin-end permissions offset device inode name". ---- */

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool names_device(const char *name)
{
    /* Shared memory has its names among the devices. */
    static const char *const memories[] = {"/dev/zero", "/dev/shm/", "/dev/hugepages/"};
    static const char *const devices[] = {"/dev/",       "/sys/", "/proc/",   "/dmabuf",
                                          "anon_inode:", "[vvar", "[vsyscall"};
    for (size_t k = 0; k < COUNT_OF(memories); k++)
        if (starts_with(name, memories[k]))
            return false;
    for (size_t k = 0; k < COUNT_OF(devices); k++)
        if (starts_with(name, devices[k]))
            return true;
    return false;
}

/* False for one that may not be read. */
static bool parse_mapping(const char *line, Mapping *mapping)
{
    char *rest = NULL;
    mapping->extent.begin = strtoul(line, &rest, 16);
    if (*rest != '-')
        return false;
    mapping->extent.end = strtoul(rest + 1, &rest, 16);
    if (!starts_with(rest, " r"))
        return false;

    /* Skip to its name. */
    for (int field = 0; field < 4; field++) {
        rest += strspn(rest, " ");
        rest += strcspn(rest, " ");
    }
    rest += strspn(rest, " ");
    mapping->is_of_device = names_device(rest) || pointer_info(mapping->extent.begin).on_device;
    return true;
}

static bool append_mapping(Mappings *mappings, Mapping mapping)
{
    enum { GROWTH = 256 };

    /* One that grows while the list is read can appear in it twice. */
    if (mappings->count)
        mapping.extent.begin = larger(mapping.extent.begin, mappings->at[mappings->count - 1].extent.end);
    if (mapping.extent.begin >= mapping.extent.end)
        return true;

    if (mappings->count % GROWTH == 0) {
        Mapping *more = realloc(mappings->at, (mappings->count + GROWTH) * sizeof *more);
        if (!more)
            return false;
        mappings->at = more;
    }
    mappings->at[mappings->count++] = mapping;
    return true;
}

bool list_mappings(Mappings *mappings, Fault *fault)
{
    *mappings = (Mappings){0};
    FILE *list = fopen("/proc/self/maps", "re");
    if (!list && errno == ENOMEM)
        return fault_out_of_memory(fault);

    /* Read it to its end. */
    char *line = NULL;
    size_t room = 0;
    bool has_room = true;
    while (list && has_room && getline(&line, &room, list) > 0) {
        Mapping mapping;
        has_room = !parse_mapping(line, &mapping) || append_mapping(mappings, mapping);
    }
    const bool is_whole = list && feof(list) && mappings->count;
    free(line);
    if (list)
        fclose(list);

    if (!has_room)
        return fault_out_of_memory(fault);
    return is_whole || fault_set(fault, RJ_ERROR_UNAVAILABLE,
                                 "a function reads host memory, which cannot be copied for the GPU without "
                                 "/proc/self/maps; mount /proc, or use RJ_CPU with host arrays");
}

const Mapping *mapping_within(const Mappings *mappings, Extent extent)
{
    size_t low = 0;
    size_t high = mappings->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (mappings->at[middle].extent.end > extent.begin)
            high = middle;
        else
            low = middle + 1;
    }
    return low < mappings->count && mappings->at[low].extent.begin < extent.end ? &mappings->at[low] : NULL;
}

/* ---- Reading ---- */

/* The system stops at a page that would fault, and refuses one that is no ordinary memory. */
size_t read_own_pages(void *to, uintptr_t from, size_t bytes)
{
    const struct iovec local = {to, bytes};
    const struct iovec remote = {(void *)from, bytes};
    const ssize_t done = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    return done < 0 ? 0 : (size_t)done;
}
