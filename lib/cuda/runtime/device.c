#include "lib/cuda/runtime/device.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/process.h"

Card card_of(int architecture, size_t multiprocessors)
{
    const bool roomy = architecture / 10 == 9 || architecture / 10 == 10;
    const size_t kibibytes = architecture < 80 ? 64 : architecture == 80 ? 163 : roomy ? 227 : 99;
    return (Card){architecture, kibibytes << 10, multiprocessors};
}

bool device_describe(Device *device, int ordinal, Fault *fault)
{
    *device = (Device){.ordinal = ordinal};
    int count = 0;
    int handle = 0;
    int major = 0;
    int minor = 0;
    int multiprocessors = 0;
    if (!driver_check(driver.device_count(&count), "counting GPUs", fault))
        return false;
    if (device->ordinal >= count)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "device: there is no GPU %d; this machine has %d, counted from 0", device->ordinal, count);
    CUresult result = driver.device_get(&handle, device->ordinal);
    if (!result)
        result = driver.device_name(device->name, sizeof device->name, handle);
    if (!result)
        result = driver.device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle);
    if (!result)
        result = driver.device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle);
    if (!result)
        result = driver.device_attribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle);
    if (!driver_check(result, "asking about the GPU", fault))
        return false;
    device->card = card_of(10 * major + minor, (size_t)multiprocessors);
    return device->card.architecture >= OLDEST_ARCHITECTURE ||
           fault_set(fault, RJ_ERROR_UNAVAILABLE, "%s is sm_%d; use a GPU of sm_75 or later, or the CPU",
                     device->name, device->card.architecture);
}

static bool start(Device *device, int ordinal, Fault *fault)
{
    if (!device_describe(device, ordinal, fault))
        return false;
    int handle = 0;
    CUresult result = driver.device_get(&handle, ordinal);
    if (!result)
        result = driver.retain_context(&device->context, handle);
    if (!result)
        result = driver.context_id(device->context, &device->context_id);
    return driver_check(result, "opening the GPU", fault);
}

/* A kernel's fault is no reset: the calls that follow report it. */
bool device_is_live(const Device *device)
{
    unsigned long long id = 0;
    const CUresult result = driver.context_id(device->context, &id);
    return result ? is_sticky(result) : id == device->context_id;
}

/* One for each GPU that has been opened. */
typedef struct Opened {
    Device device;
    struct Opened *next;
} Opened;

static Opened *opened;
LOCK_OPENED_BY_FORKS(lock)

static bool open_once(Device *device, int ordinal, Fault *fault)
{
    Opened *own = opened;
    while (own && own->device.ordinal != ordinal)
        own = own->next;
    if (own && device_is_live(&own->device)) {
        *device = own->device;
        return true;
    }

    /* It is new, or has been reset. */
    if (!start(device, ordinal, fault))
        return false;
    if (!own) {
        own = malloc(sizeof *own);
        if (!own)
            return fault_out_of_memory(fault);
        own->next = opened;
        opened = own;
    }
    own->device = *device;
    return true;
}

const char *device_name(int ordinal)
{
    static _Thread_local char name[sizeof opened->device.name];
    pthread_mutex_lock(&lock);
    for (const Opened *own = opened; own; own = own->next)
        if (own->device.ordinal == ordinal)
            memcpy(name, own->device.name, sizeof name);
    pthread_mutex_unlock(&lock);
    return name;
}

bool device_is_active(int ordinal)
{
    int handle = 0;
    int active = 0;
    unsigned flags = 0;
    return driver.context_state && !driver.device_get(&handle, ordinal) &&
           !driver.context_state(handle, &flags, &active) && active;
}

bool device_open(Device *device, int ordinal, Fault *fault)
{
    if (!driver_start(fault))
        return false;
    pthread_mutex_lock(&lock);
    const bool is_open = open_once(device, ordinal, fault);
    pthread_mutex_unlock(&lock);
    return is_open;
}

bool device_is_usable(int ordinal, Fault *fault)
{
    Device device;
    return device_open(&device, ordinal, fault);
}

/* Entries nest a few deep, as when a kernel is loaded, or a user's allocator makes calls of its own. */
static _Thread_local struct {
    unsigned depth;
    uint64_t pushed; /* A stack of bits: whether each entry had to push the context. */
    bool is_relaxed; /* The thread's capture mode is, until the outermost entry ends. */
    int users_capture_mode;
} entered;

/* A thread that uses CUDA's runtime has the primary context current already. */
bool device_enter_to_queue(const Device *device, Fault *fault)
{
    CUcontext current = NULL;
    const bool pushes = driver.current_context(&current) || current != device->context;
    if (pushes && !driver_check(driver.push_context(device->context), "making the GPU current", fault))
        return false;
    entered.pushed = entered.pushed << 1 | pushes;
    entered.depth++;
    return true;
}

void device_relax_capture_mode(void)
{
    if (entered.is_relaxed)
        return;
    entered.is_relaxed = true;
    entered.users_capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver.exchange_capture_mode(&entered.users_capture_mode);
}

bool device_enter(const Device *device, Fault *fault)
{
    if (!device_enter_to_queue(device, fault))
        return false;
    device_relax_capture_mode();
    return true;
}

void device_leave(void)
{
    const bool has_pushed = entered.pushed & 1;
    entered.pushed >>= 1;
    entered.depth--;
    if (!entered.depth && entered.is_relaxed) {
        entered.is_relaxed = false;
        driver.exchange_capture_mode(&entered.users_capture_mode);
    }
    CUcontext left = NULL;
    if (has_pushed)
        driver.pop_context(&left);
}
