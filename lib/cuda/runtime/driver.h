/* The CUDA driver, loaded with dlopen. Declaring the little that is used here lets the library build without the
 * toolkit. The symbols are those of CUDA 12.0: several bare names are the 32-bit ABI. */
#ifndef CUDA_RUNTIME_DRIVER_H
#define CUDA_RUNTIME_DRIVER_H

#include <stdint.h>

#include "lib/core/fault.h"

typedef int CUresult;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUuserObject_st *CUuserObject;
typedef unsigned long long CUdeviceptr;

/* CUDA_KERNEL_NODE_PARAMS. In each of these structs, what the library has no use for must be zero. */
typedef struct {
    CUfunction function;
    unsigned blocks[3], threads[3];
    unsigned shared_bytes;
    void **parameters;
    void *unused[3];
} KernelNode;

/* CUlaunchAttribute, with a value that is an int. */
typedef struct {
    int id;
    _Alignas(8) int value;
    char unused[60];
} LaunchAttribute;

/* CUlaunchConfig */
typedef struct {
    unsigned blocks[3], threads[3];
    unsigned shared_bytes;
    CUstream stream;
    LaunchAttribute *attributes;
    unsigned attribute_count;
} LaunchConfig;

/* CUDA_MEMSET_NODE_PARAMS */
typedef struct {
    CUdeviceptr to;
    size_t pitch;
    unsigned value, element_bytes;
    size_t width, height;
} MemsetNode;

typedef struct {
    size_t origin[4];
    int memory_type;
    void *host_address;
    CUdeviceptr address;
    size_t unused[4];
} CopySide;

/* CUDA_MEMCPY3D */
typedef struct {
    CopySide from, to;
    size_t bytes, height, depth;
} CopyNode;

/* CUgraphEdgeData */
typedef struct {
    unsigned char from_port, to_port, type;
    unsigned char unused[5];
} GraphEdge;

/* CUgraphNodeParams, as a conditional node uses it. */
typedef struct {
    int type;
    int reserved[3];
    uint64_t handle;
    int conditional_type;
    unsigned body_count;
    CUgraph *bodies; /* The driver sets this. */
    CUcontext context;
    uint64_t padding[26];
} ConditionalNode;

/* X(name, value) of each error that CUDA then gives to every later call, until the process ends. */
#define STICKY_ERRORS(X) \
    X(CUDA_ERROR_ECC_UNCORRECTABLE, 214) \
    X(CUDA_ERROR_CONTAINED, 226) \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
    X(CUDA_ERROR_ASSERT, 710) \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714) \
    X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715) \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716) \
    X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717) \
    X(CUDA_ERROR_INVALID_PC, 718) \
    X(CUDA_ERROR_LAUNCH_FAILED, 719) \
    X(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721) \
    X(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810) \
    X(CUDA_ERROR_EXTERNAL_DEVICE, 911)

/* X(name, value) */
#define DRIVER_CONSTANTS(X) \
    STICKY_ERRORS(X) \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_ERROR_NOT_INITIALIZED, 3) \
    X(CUDA_ERROR_DEINITIALIZED, 4) \
    X(CUDA_ERROR_STUB_LIBRARY, 34) \
    X(CUDA_ERROR_NO_DEVICE, 100) \
    X(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
    X(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3) \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8) \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
    X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
    X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12) \
    X(CU_MEMORYTYPE_DEVICE, 2) \
    X(CU_MEMORYTYPE_UNIFIED, 4) \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6) \
    X(CU_MEMHOSTALLOC_PORTABLE, 1) \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 2) \
    X(CU_EVENT_DISABLE_TIMING, 2) \
    X(CU_STREAM_NON_BLOCKING, 1) \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2) \
    X(CU_STREAM_CAPTURE_STATUS_ACTIVE, 1) \
    X(CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, 1) \
    X(CU_GRAPH_USER_OBJECT_MOVE, 1) \
    X(CU_GRAPH_NODE_TYPE_CONDITIONAL, 13) \
    X(CU_GRAPH_COND_TYPE_WHILE, 1) \
    X(CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 1) \
    X(CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC, 1)

#define DRIVER_CONSTANT(name, value) name = (value),
enum { DRIVER_CONSTANTS(DRIVER_CONSTANT) };

/* X(member, symbol, parameters) */
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(init, cuInit, (unsigned flags)) \
    X(version, cuDriverGetVersion, (int *version)) \
    X(error_string, cuGetErrorString, (CUresult error, const char **string)) \
    X(device_count, cuDeviceGetCount, (int *count)) \
    X(device_get, cuDeviceGet, (int *device, int ordinal)) \
    X(device_name, cuDeviceGetName, (char *name, int bytes, int device)) \
    X(device_attribute, cuDeviceGetAttribute, (int *value, int attribute, int device)) \
    X(context_state, cuDevicePrimaryCtxGetState, (int device, unsigned *flags, int *active)) \
    X(retain_context, cuDevicePrimaryCtxRetain, (CUcontext *context, int device)) \
    X(current_context, cuCtxGetCurrent, (CUcontext *context)) \
    X(push_context, cuCtxPushCurrent_v2, (CUcontext context)) \
    X(pop_context, cuCtxPopCurrent_v2, (CUcontext *context)) \
    X(context_id, cuCtxGetId, (CUcontext context, unsigned long long *id)) \
    X(stream_context, cuStreamGetCtx, (CUstream stream, CUcontext *context)) \
    X(is_capturing, cuStreamIsCapturing, (CUstream stream, int *status)) \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, (int *mode)) \
    X(pointer_attributes, cuPointerGetAttributes, (unsigned count, int *attributes, void **values, CUdeviceptr at)) \
    X(allocate, cuMemAlloc_v2, (CUdeviceptr *at, size_t bytes)) \
    X(free, cuMemFree_v2, (CUdeviceptr at)) \
    X(allocate_pinned, cuMemHostAlloc, (void **at, size_t bytes, unsigned flags)) \
    X(free_pinned, cuMemFreeHost, (void *at)) \
    X(copy, cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)) \
    X(set, cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream)) \
    X(synchronize, cuStreamSynchronize, (CUstream stream)) \
    X(query_stream, cuStreamQuery, (CUstream stream)) \
    X(create_event, cuEventCreate, (CUevent *event, unsigned flags)) \
    X(destroy_event, cuEventDestroy_v2, (CUevent event)) \
    X(record_event, cuEventRecord, (CUevent event, CUstream stream)) \
    X(await_event, cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags)) \
    X(synchronize_event, cuEventSynchronize, (CUevent event)) \
    X(load_module, cuModuleLoadData, (CUmodule *module, const void *image)) \
    X(unload_module, cuModuleUnload, (CUmodule module)) \
    X(get_function, cuModuleGetFunction, (CUfunction *function, CUmodule module, const char *name)) \
    X(set_function_attribute, cuFuncSetAttribute, (CUfunction function, int attribute, int value)) \
    X(launch, cuLaunchKernel, (CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, \
                               unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes, \
                               CUstream stream, void **parameters, void **extra)) \
    X(launch_with, cuLaunchKernelEx, (const LaunchConfig *config, CUfunction function, void **parameters, \
                                      void **extra)) \
    X(create_stream, cuStreamCreate, (CUstream *stream, unsigned flags)) \
    X(destroy_stream, cuStreamDestroy_v2, (CUstream stream)) \
    X(capture_info, cuStreamGetCaptureInfo_v2, (CUstream stream, int *status, uint64_t *id, CUgraph *graph, \
                                                const CUgraphNode **last_nodes, size_t *last_count)) \
    X(create_graph, cuGraphCreate, (CUgraph *graph, unsigned flags)) \
    X(add_kernel_node, cuGraphAddKernelNode_v2, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, \
                                                 size_t after_count, const KernelNode *launch)) \
    X(add_memset_node, cuGraphAddMemsetNode, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, \
                                              size_t after_count, const MemsetNode *fill, CUcontext context)) \
    X(add_copy_node, cuGraphAddMemcpyNode, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, \
                                            size_t after_count, const CopyNode *copy, CUcontext context)) \
    X(instantiate_graph, cuGraphInstantiateWithFlags, (CUgraphExec *executable, CUgraph graph, \
                                                       unsigned long long flags)) \
    X(launch_graph, cuGraphLaunch, (CUgraphExec executable, CUstream stream)) \
    X(destroy_graph, cuGraphDestroy, (CUgraph graph)) \
    X(destroy_executable, cuGraphExecDestroy, (CUgraphExec executable)) \
    X(create_user_object, cuUserObjectCreate, (CUuserObject *object, void *state, void (*destroy)(void *), \
                                               unsigned references, unsigned flags)) \
    X(release_user_object, cuUserObjectRelease, (CUuserObject object, unsigned references)) \
    X(give_user_object, cuGraphRetainUserObject, (CUgraph graph, CUuserObject object, unsigned references, \
                                                  unsigned flags))

/* The same for conditional nodes and programmatic edges, which a driver before CUDA 12.4 lacks. */
#define CONDITIONAL_FUNCTIONS(X) \
    X(create_conditional, cuGraphConditionalHandleCreate, (uint64_t *handle, CUgraph graph, CUcontext context, \
                                                           unsigned start_value, unsigned flags)) \
    X(add_edges, cuGraphAddDependencies_v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, \
                                             const GraphEdge *edges, size_t count)) \
    X(add_node, cuGraphAddNode, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t after_count, \
                                 ConditionalNode *parameters))
// clang-format on

typedef struct {
#define DRIVER_MEMBER(member, symbol, parameters) CUresult(*member) parameters;
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
    CONDITIONAL_FUNCTIONS(DRIVER_MEMBER)
} Driver;

/* Usable once driver_start() has returned true. `version`, `error_string` and `pointer_attributes`, which older
 * drivers have too, are usable once driver_is_loaded() has. */
extern Driver driver;

/* Loads and initialises the driver. RJ_ERROR_UNAVAILABLE says why there is none. */
bool driver_start(Fault *fault);
/* Whether the process has the driver loaded. If not, no pointer can be a device pointer. Never initialises it. */
bool driver_is_loaded(void);
/* Whether a driver that has started has those functions, and so can run a loop in a graph. */
bool driver_has_conditionals(void);
/* Whether the result says that the driver has left this process for good: by a fork, or as it exits. */
bool driver_is_gone(CUresult result);
/* Whether it is one of STICKY_ERRORS, as when some kernel, maybe the user's, has faulted. */
bool is_sticky(CUresult result);
/* Turns the result of `doing` something, such as "launching a kernel", into a fault. True if it succeeded. */
bool driver_check(CUresult result, const char *doing, Fault *fault);

#endif
