#include "lib/cuda/device.h"

#include <pthread.h>
#include <stdlib.h>

enum { OLDEST_ARCHITECTURE = 75 };

Card card_of(int architecture, size_t multiprocessors)
{
    const bool roomy = architecture == 90 || architecture / 10 == 10;
    const size_t kibibytes = architecture < 80 ? 64 : architecture == 80 ? 163 : roomy ? 227 : 99;
    return (Card){architecture, kibibytes << 10, multiprocessors};
}

static bool describe(Device *device, Fault *fault)
{
    int count = 0, handle = 0, major = 0, minor = 0, multiprocessors = 0;
    if (!driver_check(driver.device_count(&count), "counting GPUs", fault)) return false;
    if (device->ordinal >= count)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "device: there is no GPU %d; this machine has %d, counted from 0", device->ordinal, count);
    CUresult result = driver.device_get(&handle, device->ordinal);
    if (!result) result = driver.device_name(device->name, sizeof device->name, handle);
    if (!result) result = driver.device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle);
    if (!result) result = driver.device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle);
    if (!result)
        result = driver.device_attribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle);
    if (!driver_check(result, "asking about the GPU", fault)) return false;
    device->card = card_of(10 * major + minor, (size_t)multiprocessors);
    if (device->card.architecture < OLDEST_ARCHITECTURE)
        return fault_set(fault, RJ_ERROR_UNAVAILABLE, "%s is sm_%d; use a GPU of sm_75 or later, or the CPU",
                         device->name, device->card.architecture);
    return driver_check(driver.retain_context(&device->context, handle), "opening the GPU", fault);
}

static Device *device_new(int ordinal, Fault *fault)
{
    Device *device = calloc(1, sizeof *device);
    if (!device) return fault_out_of_memory(fault), NULL;
    device->ordinal = ordinal;
    if (describe(device, fault)) return device;
    free(device);
    return NULL;
}

const Device *device_open(int ordinal, Fault *fault)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Device *devices;
    if (!driver_start(fault)) return NULL;
    pthread_mutex_lock(&lock);
    Device **place = &devices;
    while (*place && (*place)->ordinal != ordinal) place = &(*place)->next;
    if (!*place) *place = device_new(ordinal, fault);
    const Device *device = *place;
    pthread_mutex_unlock(&lock);
    return device;
}

bool device_enter(const Device *device, Fault *fault)
{
    return driver_check(driver.push_context(device->context), "making the GPU current", fault);
}

void device_leave(void)
{
    CUcontext left = NULL;
    driver.pop_context(&left);
}
