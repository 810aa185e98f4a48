#include "lib/cuda/driver.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { OLDEST_DRIVER = 12000 };

Driver driver;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool loaded, started;
static Fault start_fault;

static bool find_symbols(void *library)
{
    Driver found;
    bool all = true;
#define FIND_SYMBOL(member, symbol, parameters) all &= (*(void **)&found.member = dlsym(library, #symbol)) != NULL;
    DRIVER_FUNCTIONS(FIND_SYMBOL)
    if (all) driver = found;
    return all;
}

/* With the lock held. */
static bool load(int flags, Fault *fault)
{
    if (loaded) return true;
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | flags);
    if (!library)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "there is no NVIDIA driver (libcuda.so.1); install one, or use RJ_AUTO or RJ_CPU");
    loaded = find_symbols(library);
    if (!loaded) dlclose(library);
    return loaded || fault_set(fault, RJ_ERROR_UNAVAILABLE,
                               "the NVIDIA driver is too old; install one for CUDA 12.0 or later");
}

static const char *reason(CUresult result)
{
    const char *text = NULL;
    return !driver.error_string(result, &text) && text ? text : "unknown error";
}

static bool start(Fault *fault)
{
    if (!load(0, fault)) return false;
    const CUresult result = driver.init(0);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "libcuda.so.1 is the toolkit's stub, not a driver; take its folder off the library path");
    if (result == CUDA_ERROR_NO_DEVICE)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    if (result)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE, "the NVIDIA driver does not start (%s); check nvidia-smi",
                         reason(result));
    int version = 0;
    return (!driver.version(&version) && version >= OLDEST_DRIVER) ||
           fault_set(fault, RJ_ERROR_UNAVAILABLE,
                     "the NVIDIA driver is for CUDA %d.%d; install one for 12.0 or later", version / 1000,
                     version % 1000 / 10);
}

bool driver_start(Fault *fault)
{
    if (!started) {
        pthread_mutex_lock(&lock);
        if (!started) start(&start_fault);
        started = true;
        pthread_mutex_unlock(&lock);
    }
    return !start_fault.status || fault_set(fault, start_fault.status, "%s", start_fault.message);
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = object->dlpi_adds;
    return 1;
}

/* Looking for the driver searches the disk, so it is done only when something has been loaded since the last look.
 */
bool driver_is_loaded(void)
{
    static atomic_ullong loads_seen;
    if (loaded) return true;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == loads_seen) return loaded;
    Fault ignored = {RJ_OK, ""};
    pthread_mutex_lock(&lock);
    load(RTLD_NOLOAD, &ignored);
    loads_seen = loads;
    pthread_mutex_unlock(&lock);
    return loaded;
}

bool driver_check(CUresult result, const char *doing, Fault *fault)
{
    if (!result) return true;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return fault_set(fault, RJ_ERROR_MEMORY, "out of memory while %s; free some, or work in smaller pieces",
                         doing);
    return fault_set(
        fault, RJ_ERROR_DEVICE,
        "CUDA failed while %s (error %d, %s); check that arrays are as long as they are said to be, and "
        "that functors follow no host pointers",
        doing, result, reason(result));
}
