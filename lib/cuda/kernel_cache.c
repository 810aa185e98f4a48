#include "lib/cuda/kernel_cache.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/core/trace.h"
#include "lib/cuda/disk_cache.h"
#include "lib/cuda/nvrtc.h"

enum { BUCKETS = 1024 };

typedef struct Entry {
    Hash key;
    int ordinal;
    pthread_mutex_t lock;    /* Held while it is made, so that threads which want it together compile it once. */
    atomic_ullong loaded_in; /* One more than the device's `context_id` at the time, or 0. */
    rj_route route;
    Kernel kernel;
    char *refusal; /* Why it does not compile, once that is known. */
    struct Entry *next;
} Entry;

/* Entries are only ever added, at the front, so readers need no lock. */
static _Atomic(Entry *) buckets[BUCKETS];

static Entry *find(Entry *entry, Hash key, int ordinal)
{
    while (entry && !(hashes_equal(entry->key, key) && entry->ordinal == ordinal)) entry = entry->next;
    return entry;
}

static Entry *entry_for(Hash key, int ordinal)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    _Atomic(Entry *) *bucket = &buckets[key.low % BUCKETS];
    Entry *entry = find(*bucket, key, ordinal);
    if (entry) return entry;
    pthread_mutex_lock(&lock);
    entry = find(*bucket, key, ordinal);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->key = key, entry->ordinal = ordinal, entry->next = *bucket;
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

static bool load(Entry *entry, const Launch *launch, const void *cubin, Fault *fault)
{
    const Plan *plan = &launch->plan;
    CUmodule module = NULL;
    CUresult result = driver.load_module(&module, cubin);
    if (result) return driver_check(result, "loading a kernel", fault);
    for (size_t k = 0; !result && k < MAX_ENTRIES && plan->entries[k]; k++) {
        result = driver.get_function(&entry->kernel.entries[k], module, plan->entries[k]);
        if (!result)
            result = driver.set_function_attribute(entry->kernel.entries[k],
                                                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                   (int)launch->card->shared_bytes);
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
static bool load_from_disk(Entry *entry, const Launch *launch, Hash fingerprint)
{
    Text cubin = {0};
    Fault ignored = {RJ_OK, ""};
    const int made_by = disk_cache_read(fingerprint, &cubin), own = nvrtc_version_if_loaded();
    const bool loaded = made_by && (!own || own == made_by) && load(entry, launch, cubin.bytes, &ignored);
    text_free(&cubin);
    return loaded;
}

static bool compile(Text *cubin, const Launch *launch, const char *text, Fault *fault)
{
    const double start = seconds();
    trace_begin("compile");
    const bool made = nvrtc_compile(cubin, text, launch->card->architecture, fault);
    trace_end();
    launch->job->context->report.compile_seconds += seconds() - start;
    return made;
}

static bool load_afresh(Entry *entry, const Launch *launch, const char *text, Hash fingerprint, Fault *fault)
{
    Text cubin = {0};
    Fault ignored = {RJ_OK, ""};
    const bool made = compile(&cubin, launch, text, fault) && load(entry, launch, cubin.bytes, fault);
    if (made) disk_cache_write(fingerprint, &cubin, nvrtc_version_if_loaded(), &ignored);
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
        if (load_from_disk(entry, launch, fingerprint))
            route = RJ_ROUTE_CACHED;
        else if (load_afresh(entry, launch, text.bytes, fingerprint, fault))
            route = RJ_ROUTE_COMPILED;
    }
    if (fault->status == RJ_ERROR_COMPILE && !entry->refusal) entry->refusal = strdup(fault->message);
    text_free(&text);
    return route;
}

static bool is_loaded(const Entry *entry, const Device *device)
{
    return entry->loaded_in == device->context_id + 1;
}

static rj_route make(Entry *entry, const Launch *launch, const Device *device, Fault *fault)
{
    if (is_loaded(entry, device)) return entry->route;
    /* RJ_AUTO goes on with the CPU, and must not pay for a failing compilation at every call. */
    if (entry->refusal && launch->job->context->backend == RJ_AUTO)
        return fault_set(fault, RJ_ERROR_COMPILE, "%s", entry->refusal), RJ_ROUTE_NONE;
    const void *cubin = precompiled(entry->key, launch->card->architecture);
    const rj_route route = !cubin                              ? make_from_text(entry, launch, fault)
                           : load(entry, launch, cubin, fault) ? RJ_ROUTE_PRECOMPILED
                                                               : RJ_ROUTE_NONE;
    entry->route = cubin ? RJ_ROUTE_PRECOMPILED : RJ_ROUTE_CACHED;
    if (route) entry->loaded_in = device->context_id + 1;
    return route;
}

/* A thread that was cancelled while making a kernel would keep the lock, and pull its stack from under the
 * compiler. And a kernel outlasts its first caller, so that one's rounding mode must not reach the numbers in it.
 */
typedef struct {
    int cancelling;
    fenv_t floats;
} Settings;

static Settings suspend_settings(void)
{
    Settings callers;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &callers.cancelling);
    fegetenv(&callers.floats), fesetenv(FE_DFL_ENV);
    return callers;
}

static void restore_settings(const Settings *callers)
{
    fesetenv(&callers->floats);
    pthread_setcancelstate(callers->cancelling, NULL);
}

static rj_route make_undisturbed(Entry *entry, const Launch *launch, const Device *device, Fault *fault)
{
    const Settings callers = suspend_settings();
    pthread_mutex_lock(&entry->lock);
    const rj_route route = make(entry, launch, device, fault);
    pthread_mutex_unlock(&entry->lock);
    restore_settings(&callers);
    return route;
}

static void report_route(const Launch *launch, rj_route route)
{
    Report *report = &launch->job->context->report;
    if (route > report->route) report->route = route;
}

bool key_of(const Launch *launch, Hash *key)
{
    size_t words = 0;
    *key = kernel_key(launch->step, &launch->plan.variant, &words);
    return words <= MAX_ARGUMENT_WORDS ||
           fault_set(&launch->job->call.fault, RJ_ERROR_LIMIT,
                     "the arguments are more than one kernel can take; split the call");
}

const Kernel *kernel_for(const Launch *launch, const Device *device)
{
    Fault *fault = &launch->job->call.fault;
    Hash key;
    if (!key_of(launch, &key)) return NULL;
    Entry *entry = entry_for(key, device->ordinal);
    if (!entry) return fault_out_of_memory(fault), NULL;
    const rj_route route = is_loaded(entry, device) ? entry->route : make_undisturbed(entry, launch, device, fault);
    report_route(launch, route);
    return route ? &entry->kernel : NULL;
}

/* The NVRTC that is chosen here decides which drivers can load the cubin, so another's entry is replaced. */
static rj_route keep_text(const Launch *launch, const char *text, Fault *fault)
{
    Text cubin = {0};
    const Hash fingerprint = nvrtc_fingerprint(text, launch->card->architecture);
    const int version = nvrtc_version(fault);
    const bool kept = disk_cache_read(fingerprint, &cubin) == version;
    text_truncate(&cubin, 0);
    if (!kept && compile(&cubin, launch, text, fault)) disk_cache_write(fingerprint, &cubin, version, fault);
    text_free(&cubin);
    return kept ? RJ_ROUTE_CACHED : RJ_ROUTE_COMPILED;
}

void keep_on_disk(const Launch *launch)
{
    Fault *fault = &launch->job->call.fault;
    Text text = {0};
    const Settings callers = suspend_settings();
    if (generate_kernel(&text, launch->step, &launch->plan.variant, fault))
        report_route(launch, keep_text(launch, text.bytes, fault));
    restore_settings(&callers);
    text_free(&text);
}
