#include "lib/cuda/kernel_cache.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/cuda/disk_cache.h"
#include "lib/cuda/nvrtc.h"

enum { BUCKETS = 1024 };

typedef struct Entry {
    Hash key;
    const Device *device;
    pthread_mutex_t lock; /* Held while it is made, so that threads which want it together compile it once. */
    atomic_bool ready;
    rj_route route;
    Kernel kernel;
    char *refusal; /* Why it does not compile, once that is known. */
    struct Entry *next;
} Entry;

/* Entries are only ever added, at the front, so readers need no lock. */
static _Atomic(Entry *) buckets[BUCKETS];

static Entry *find(Entry *entry, Hash key, const Device *device)
{
    while (entry && !(hashes_equal(entry->key, key) && entry->device == device)) entry = entry->next;
    return entry;
}

static Entry *entry_for(Hash key, const Device *device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    _Atomic(Entry *) *bucket = &buckets[key.low % BUCKETS];
    Entry *entry = find(*bucket, key, device);
    if (entry) return entry;
    pthread_mutex_lock(&lock);
    entry = find(*bucket, key, device);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->key = key, entry->device = device, entry->next = *bucket;
        pthread_mutex_init(&entry->lock, NULL);
        *bucket = entry;
    }
    pthread_mutex_unlock(&lock);
    return entry;
}

static const void *precompiled(Hash key, int architecture)
{
    const Precompiled *row = precompiled_kernels;
    while (row->cubin && !(hashes_equal(row->key, key) && row->architecture == architecture)) row++;
    return row->cubin;
}

static bool load(Entry *entry, const Plan *plan, const void *cubin, Fault *fault)
{
    CUmodule module = NULL;
    CUresult result = driver.load_module(&module, cubin);
    if (result) return driver_check(result, "loading a kernel", fault);
    for (size_t k = 0; !result && k < MAX_ENTRIES && plan->entries[k]; k++) {
        result = driver.get_function(&entry->kernel.entries[k], module, plan->entries[k]);
        if (!result)
            result = driver.set_function_attribute(entry->kernel.entries[k],
                                                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                   (int)entry->device->card.shared_bytes);
    }
    if (result) driver.unload_module(module);
    return driver_check(result, "loading a kernel", fault);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* An entry that another NVRTC made is replaced only where that costs no loading of NVRTC just to ask its version.
 * So a cache also serves a machine that has none. */
static bool load_from_disk(Entry *entry, const Plan *plan, Hash fingerprint)
{
    Text cubin = {0};
    Fault ignored = {RJ_OK, ""};
    const int made_by = disk_cache_read(fingerprint, &cubin), own = nvrtc_version_if_loaded();
    const bool loaded = made_by && (!own || own == made_by) && load(entry, plan, cubin.bytes, &ignored);
    text_free(&cubin);
    return loaded;
}

static bool compile(Entry *entry, const Launch *launch, const char *text, Hash fingerprint, Fault *fault)
{
    Text cubin = {0};
    const double start = seconds();
    const bool made = nvrtc_compile(&cubin, text, launch->card->architecture, fault) &&
                      load(entry, &launch->plan, cubin.bytes, fault);
    launch->job->context->report.compile_seconds += seconds() - start;
    if (made) disk_cache_write(fingerprint, &cubin, nvrtc_version_if_loaded());
    text_free(&cubin);
    return made;
}

/* These give the route by which this call has the kernel, or RJ_ROUTE_NONE. */
static rj_route make_from_text(Entry *entry, const Launch *launch, Fault *fault)
{
    Text text = {0};
    rj_route route = RJ_ROUTE_NONE;
    if (generate_kernel(&text, launch->step, &launch->plan.variant, fault)) {
        const Hash fingerprint = nvrtc_fingerprint(text.bytes, launch->card->architecture);
        if (load_from_disk(entry, &launch->plan, fingerprint))
            route = RJ_ROUTE_CACHED;
        else if (compile(entry, launch, text.bytes, fingerprint, fault))
            route = RJ_ROUTE_COMPILED;
    }
    if (fault->status == RJ_ERROR_COMPILE && !entry->refusal) entry->refusal = strdup(fault->message);
    text_free(&text);
    return route;
}

static rj_route make(Entry *entry, const Launch *launch, Fault *fault)
{
    if (entry->ready) return entry->route;
    /* RJ_AUTO goes on with the CPU, and must not pay for a failing compilation at every call. */
    if (entry->refusal && launch->job->context->backend == RJ_AUTO)
        return fault_set(fault, RJ_ERROR_COMPILE, "%s", entry->refusal), RJ_ROUTE_NONE;
    const void *cubin = precompiled(entry->key, launch->card->architecture);
    const rj_route route = !cubin                                     ? make_from_text(entry, launch, fault)
                           : load(entry, &launch->plan, cubin, fault) ? RJ_ROUTE_PRECOMPILED
                                                                      : RJ_ROUTE_NONE;
    entry->route = cubin ? RJ_ROUTE_PRECOMPILED : RJ_ROUTE_CACHED;
    entry->ready = route != RJ_ROUTE_NONE;
    return route;
}

/* A thread that was cancelled in here would keep the lock, and pull its stack from under the compiler. And a kernel
 * outlasts its first caller, so that one's rounding mode must not reach the numbers in it. */
static rj_route make_undisturbed(Entry *entry, const Launch *launch, Fault *fault)
{
    int cancelling = 0;
    fenv_t callers;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    fegetenv(&callers), fesetenv(FE_DFL_ENV);
    pthread_mutex_lock(&entry->lock);
    const rj_route route = make(entry, launch, fault);
    pthread_mutex_unlock(&entry->lock);
    fesetenv(&callers);
    pthread_setcancelstate(cancelling, NULL);
    return route;
}

const Kernel *kernel_for(const Launch *launch, const Device *device)
{
    Fault *fault = &launch->job->call.fault;
    size_t words = 0;
    const Hash key = kernel_key(launch->step, &launch->plan.variant, &words);
    if (words > MAX_ARGUMENT_WORDS)
        return fault_set(fault, RJ_ERROR_LIMIT, "the arguments are more than one kernel can take; split the call"),
               NULL;
    Entry *entry = entry_for(key, device);
    if (!entry) return fault_out_of_memory(fault), NULL;
    rj_route route = entry->ready ? entry->route : RJ_ROUTE_NONE;
    if (!route) route = make_undisturbed(entry, launch, fault);
    Report *report = &launch->job->context->report;
    if (route > report->route) report->route = route;
    return route ? &entry->kernel : NULL;
}
