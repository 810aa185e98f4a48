/* Reads the process's own memory at addresses that nothing vouches for. It cannot fault, even if another thread
 * unmaps them meanwhile, and it leaves a device's mappings alone. */
#ifndef CUDA_RUNTIME_HOST_MEMORY_H
#define CUDA_RUNTIME_HOST_MEMORY_H

#include "lib/core/buffer.h"
#include "lib/core/fault.h"

typedef struct {
    Extent extent;
    bool is_of_device; /* A read may have effects there, or move pages that a GPU is using. */
} Mapping;

/* Those that the process may read. They ascend, and the caller frees `at`. */
typedef struct {
    Mapping *at;
    size_t count;
} Mappings;

/* The driver must be loaded. RJ_ERROR_UNAVAILABLE if the system does not tell. */
bool list_mappings(Mappings *mappings, Fault *fault);
/* The first that overlaps these addresses, or NULL. */
const Mapping *mapping_within(const Mappings *mappings, Extent extent);

/* Copies whole pages up to the first that cannot be read, and returns how many bytes that was. */
size_t read_own_pages(void *to, uintptr_t from, size_t bytes);

#endif
