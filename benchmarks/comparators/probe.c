/* Asks the lifter for comparators that lie in a compiled program or library. survey.py preloads this, and it ends
 * the process before main(). No comparator is called.
 *
 * PROBE_LIBRARY is the library's path, or empty for the program itself. PROBE_COMPARATORS has three numbers for
 * each: its offset in the file's image, its elements' size, and its number of parameters. The output has a line for
 * each: "probe: ", and then the verdict. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/core/basics.h"
#include "lib/lift/lift.h"

enum { MALLOC_ALIGNMENT = 16 };

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "%s\n", why);
    _exit(EXIT_FAILURE);
}

/* The signature is the one that rj_qsort or rj_qsort_r would ask for. */
static void probe(uintptr_t address, uint32_t size, size_t arity)
{
    const uint32_t alignment = (uint32_t)power_of_two_in(size, MALLOC_ALIGNMENT);
    const Passing result = {RJ_I32, sizeof(int), _Alignof(int), .writable = true};
    const Passing element = {RJ_BYTES, size, alignment, .pointer = true};
    const Passing state = {RJ_U64, sizeof(uint64_t), .alignment = _Alignof(uint64_t)};
    const Signature signature = {address, .arity = arity, .passings = {result, element, element, state}};

    char refusal[REFUSAL_BYTES];
    const Lifted *lifted = lifted_for(&signature, refusal);
    if (!lifted && !refusal[0])
        give_up("out of memory");
    if (!lifted)
        printf("probe: declined because %s\n", refusal);
    else
        puts(strstr(lifted->text, "log_callee") ? "probe: calls through a pointer" : "probe: translated");
}

__attribute__((constructor)) static void probe_all(void)
{
    const char *library = getenv("PROBE_LIBRARY");
    char *numbers = getenv("PROBE_COMPARATORS");
    if (!library || !numbers)
        give_up("the probe is for benchmarks/comparators/survey.py");
    if (decoder_missing())
        give_up(decoder_missing());

    /* Find where the file is loaded. */
    void *handle = dlopen(*library ? library : NULL, RTLD_LAZY);
    const struct link_map *image = NULL;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&image))
        give_up(dlerror());

    for (uintptr_t offset = strtoull(numbers, &numbers, 10); offset; offset = strtoull(numbers, &numbers, 10)) {
        const uint32_t size = (uint32_t)strtoul(numbers, &numbers, 10);
        const size_t arity = strtoull(numbers, &numbers, 10);
        probe(image->l_addr + offset, size, arity);
    }
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
