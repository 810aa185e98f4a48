#include "lib/cuda/runtime/graph_memory.h"

#include <stdlib.h>

#include "lib/cuda/runtime/gpu.h"

/* A pool that a later call of the capture found too small. The earlier calls' nodes still use it. */
typedef struct Outgrown {
    char *at;
    struct Outgrown *next;
} Outgrown;

/* A branch of a graph. Other branches may run at the same time, so each has its own memory. */
typedef struct {
    uint64_t capture_id;
    CUstream stream;
    pthread_t thread; /* Which tells the per-thread streams apart. */
} Branch;

typedef struct GraphMemory {
    Device device;
    const rj_context *owner; /* NULL once that has ended. */
    Branch branch;
    atomic_bool is_released;
    Workspace workspace;
    Outgrown *outgrown;
    struct GraphMemory *next;
} GraphMemory;

/* The lock guards the list and the owners. Only its owner uses a GraphMemory or takes it off the list, and that
 * holds its own gpu_lock. One with no owner is anybody's, once it is released. */
static GraphMemory *list;
static atomic_size_t listed; /* Its length, which may be read without the lock. */
LOCK_AWAITED_BY_FORKS(lock)

/* ---- The list ---- */

typedef bool Test(const GraphMemory *memory, const rj_context *context);

static void put_on_list(GraphMemory *memory)
{
    pthread_mutex_lock(&lock);
    memory->next = list;
    list = memory;
    listed++;
    pthread_mutex_unlock(&lock);
}

/* The first that passes the test, or NULL. */
static GraphMemory *take_off_list(Test *test, const rj_context *context)
{
    pthread_mutex_lock(&lock);
    GraphMemory **place = &list;
    while (*place && !test(*place, context))
        place = &(*place)->next;
    GraphMemory *memory = *place;
    if (memory) {
        *place = memory->next;
        listed--;
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

/* A reset of the device takes the memory away, and gives the context another `context_id`. */
static bool is_own(const GraphMemory *memory, const rj_context *context)
{
    return memory->owner == context && memory->device.context_id == context->gpu->device.context_id;
}

static bool is_reusable(const GraphMemory *memory, const rj_context *context)
{
    return is_own(memory, context) && memory->is_released;
}

static bool is_garbage(const GraphMemory *memory, const rj_context *context)
{
    return (!memory->owner || memory->owner == context) && memory->is_released;
}

static bool has_error(const GraphMemory *memory, const rj_context *context)
{
    return is_own(memory, context) && __atomic_load_n(&memory->workspace.error->kind, __ATOMIC_RELAXED);
}

GraphsHeld graphs_held_by(const rj_context *context)
{
    if (!listed)
        return NO_GRAPHS;
    GraphsHeld held = NO_GRAPHS;
    pthread_mutex_lock(&lock);
    for (const GraphMemory *memory = list; memory && held != LIVE_GRAPHS; memory = memory->next) {
        if (is_garbage(memory, context))
            held = ONLY_RELEASED_GRAPHS;
        else if (is_own(memory, context))
            held = LIVE_GRAPHS;
    }
    pthread_mutex_unlock(&lock);
    return held;
}

void graph_memory_disown(const rj_context *context)
{
    pthread_mutex_lock(&lock);
    for (GraphMemory *memory = list; memory; memory = memory->next)
        if (memory->owner == context)
            memory->owner = NULL;
    pthread_mutex_unlock(&lock);
}

/* ---- Freeing ---- */

static void free_memory(GraphMemory *memory)
{
    Fault ignored = {RJ_OK, ""};
    if (device_is_live(&memory->device) && device_enter(&memory->device, &ignored)) {
        for (const Outgrown *old = memory->outgrown; old; old = old->next)
            driver.free((uintptr_t)old->at);
        if (memory->workspace.pool.at)
            driver.free((uintptr_t)memory->workspace.pool.at);
        workspace_close(&memory->workspace);
        device_leave();
    }
    while (memory->outgrown) {
        Outgrown *old = memory->outgrown;
        memory->outgrown = old->next;
        free(old);
    }
    free(memory);
}

static void take_error(GraphMemory *memory, rj_context *context, Fault *fault)
{
    if (is_own(memory, context))
        workspace_take_error(&memory->workspace, &context->gpu->queued, fault);
}

void graph_memory_collect(rj_context *context, Fault *fault)
{
    for (GraphMemory *memory; (memory = take_off_list(is_garbage, context));) {
        take_error(memory, context, fault);
        free_memory(memory);
    }

    /* A graph that is still running may report again and again, so each is visited once. */
    GraphMemory *failed = NULL;
    for (GraphMemory *memory; (memory = take_off_list(has_error, context));) {
        memory->next = failed;
        failed = memory;
    }
    while (failed) {
        GraphMemory *memory = failed;
        failed = memory->next;
        take_error(memory, context, fault);
        put_on_list(memory);
    }
}

/* ---- Capturing ---- */

static bool is_same_branch(Branch a, Branch b)
{
    return a.capture_id == b.capture_id && a.stream == b.stream &&
           ((uintptr_t)a.stream != PER_THREAD_STREAM || pthread_equal(a.thread, b.thread));
}

static GraphMemory *find_branch(const rj_context *context, Branch branch)
{
    pthread_mutex_lock(&lock);
    GraphMemory *memory = list;
    while (memory && !(is_own(memory, context) && !memory->is_released && is_same_branch(memory->branch, branch)))
        memory = memory->next;
    pthread_mutex_unlock(&lock);
    return memory;
}

bool graph_memory_is_in_capture(const rj_context *context, uint64_t capture_id)
{
    return find_branch(context, (Branch){capture_id, context->stream, pthread_self()});
}

static GraphMemory *make_memory(const rj_context *context, Fault *fault)
{
    GraphMemory *memory = calloc(1, sizeof *memory);
    if (!memory) {
        fault_out_of_memory(fault);
        return NULL;
    }
    memory->device = context->gpu->device;
    memory->owner = context;
    memory->is_released = true;
    if (workspace_open(&memory->workspace, fault))
        return memory;
    free_memory(memory);
    return NULL;
}

/* The driver calls this, on a thread of its own. */
static void release(void *argument)
{
    GraphMemory *memory = argument;
    memory->is_released = true;
}

static bool give_to_graph(GraphMemory *memory, CUgraph graph, Fault *fault)
{
    static const char doing[] = "giving a graph its scratch";
    CUuserObject object = NULL;
    if (!driver_check(driver.create_user_object(&object, memory, release, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
                      doing, fault))
        return false;
    memory->is_released = false;
    if (driver_check(driver.give_user_object(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE), doing, fault))
        return true;
    driver.release_user_object(object, 1);
    return false;
}

/* Freeing waits for the whole device, which is no thing to do during a capture. So released memory is
 * used again. */
static GraphMemory *begin_branch(rj_context *context, Branch branch, CUgraph graph, Fault *fault)
{
    GraphMemory *memory = take_off_list(is_reusable, context);
    if (!memory)
        memory = make_memory(context, fault);
    if (!memory)
        return NULL;
    workspace_begin_graph(&memory->workspace);
    const bool is_given = give_to_graph(memory, graph, fault);
    memory->branch = is_given ? branch : (Branch){0};
    put_on_list(memory);
    return is_given ? memory : NULL;
}

static bool grow(GraphMemory *memory, size_t bytes, Fault *fault)
{
    Pool *pool = &memory->workspace.pool;
    Outgrown *old = pool->at ? malloc(sizeof *old) : NULL;
    if (pool->at && !old)
        return fault_out_of_memory(fault);
    char *at = device_allocate(bytes, fault);
    if (!at) {
        free(old);
        return false;
    }
    if (old) {
        *old = (Outgrown){pool->at, memory->outgrown};
        memory->outgrown = old;
    }
    *pool = (Pool){at, bytes, 0};
    return true;
}

Workspace *graph_memory_for_capture(rj_context *context, size_t bytes, Fault *fault)
{
    int status = 0;
    CUgraph graph = NULL;
    Branch branch = {.stream = context->stream, .thread = pthread_self()};
    const CUresult result = driver.capture_info(branch.stream, &status, &branch.capture_id, &graph, NULL, NULL);
    if (!driver_check(result, "asking about the stream", fault))
        return NULL;
    if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) {
        fault_set(fault, RJ_ERROR_ARGUMENT,
                  "stream: an earlier error has invalidated its capture; end the capture, and begin it again");
        return NULL;
    }

    GraphMemory *memory = find_branch(context, branch);
    if (!memory)
        memory = begin_branch(context, branch, graph, fault);
    if (!memory || (bytes > memory->workspace.pool.bytes && !grow(memory, bytes, fault)))
        return NULL;
    return &memory->workspace;
}
