#include "lib/cuda/runtime/driver.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/core/process.h"

enum { OLDEST_DRIVER = 12000, OLDEST_WITH_CONDITIONALS = 12040 };

Driver driver;

LOCK_OPENED_BY_FORKS(lock)
static atomic_bool loaded, started;
static bool has_all_symbols;
static Fault start_fault;

static void find_symbols(void *library)
{
    has_all_symbols = true;
#define FIND_SYMBOL(member, symbol, parameters) \
    has_all_symbols &= (*(void **)&driver.member = dlsym(library, #symbol)) != NULL;
    DRIVER_FUNCTIONS(FIND_SYMBOL)
#define FIND_OPTIONAL_SYMBOL(member, symbol, parameters) *(void **)&driver.member = dlsym(library, #symbol);
    CONDITIONAL_FUNCTIONS(FIND_OPTIONAL_SYMBOL)
}

/* With the lock held. A driver that is too old to use must still tell which pointers the CPU cannot follow. */
static bool load(int flags)
{
    void *library = loaded ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | flags);
    if (!library)
        return loaded;
    find_symbols(library);
    loaded = driver.version && driver.error_string && driver.pointer_attributes;
    if (!loaded)
        dlclose(library);
    return loaded;
}

static const char *reason(CUresult result)
{
    const char *text = NULL;
    return !driver.error_string(result, &text) && text ? text : "unknown error";
}

static bool start(Fault *fault)
{
    if (!load(0))
        return fault_set(
            fault, RJ_ERROR_UNAVAILABLE,
            "there is no NVIDIA driver (libcuda.so.1); install one, or use RJ_CPU, or RJ_AUTO without RAMJET_BACKEND=cuda");
    if (!has_all_symbols)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "the NVIDIA driver is too old; install one for CUDA 12.0 or later");
    const CUresult result = driver.init(0);
    if (driver_is_gone(result))
        return driver_check(result, "starting", fault);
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
        if (!started)
            start(&start_fault);
        started = true;
        pthread_mutex_unlock(&lock);
    }
    return !start_fault.status || fault_set(fault, start_fault.status, "%s", start_fault.message);
}

/* Looking for the driver searches the disk, so it is done only when something has been loaded since the
 * last look. */
bool driver_is_loaded(void)
{
    static atomic_ullong loads_seen;
    if (loaded)
        return true;
    const unsigned long long loads = count_of_loads();
    if (loads == loads_seen)
        return loaded;
    pthread_mutex_lock(&lock);
    load(RTLD_NOLOAD);
    loads_seen = loads;
    pthread_mutex_unlock(&lock);
    return loaded;
}

bool driver_has_conditionals(void)
{
    int version = 0;
    return driver.create_conditional && driver.add_edges && driver.add_node && !driver.version(&version) &&
           version >= OLDEST_WITH_CONDITIONALS;
}

bool driver_is_gone(CUresult result)
{
    return result == CUDA_ERROR_DEINITIALIZED || (result == CUDA_ERROR_NOT_INITIALIZED && is_forked_child());
}

bool is_sticky(CUresult result)
{
#define STICKY_CASE(name, value) case name:
    switch (result) {
        STICKY_ERRORS(STICKY_CASE)
        return true;
    default:
        return false;
    }
}

static const char *cure_for(CUresult result)
{
    if (result == CUDA_ERROR_LAUNCH_TIMEOUT)
        return "work in smaller pieces, or use a GPU that drives no display, then restart the process";
    if (result == CUDA_ERROR_MPS_CLIENT_TERMINATED || result == CUDA_ERROR_EXTERNAL_DEVICE ||
        result == CUDA_ERROR_ECC_UNCORRECTABLE || result == CUDA_ERROR_CONTAINED)
        return "check nvidia-smi, then restart the process";
    if (is_sticky(result))
        return "check that arrays are as long as they are said to be, and that functors follow no host pointers, "
               "then restart the process";
    return "check nvidia-smi, and that the stream and the arrays still exist";
}

bool driver_check(CUresult result, const char *doing, Fault *fault)
{
    if (!result)
        return true;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return fault_set(fault, RJ_ERROR_MEMORY, "out of memory while %s; free some, or work in smaller pieces",
                         doing);
    if (result == CUDA_ERROR_DEINITIALIZED)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "CUDA has shut down, as the process is exiting; make the call before exit()");
    if (driver_is_gone(result))
        return fault_set(
            fault, RJ_ERROR_UNAVAILABLE,
            "CUDA does not work in a child that was forked after it started; fork first, or exec a new program");
    return fault_set(fault, RJ_ERROR_DEVICE, "CUDA failed while %s (error %d, %s); %s", doing, result,
                     reason(result), cure_for(result));
}
