/* What a test may ask of the stand-in driver, beyond what the library does. */
#ifndef TESTS_STANDIN_H
#define TESTS_STANDIN_H

#include "lib/cuda/runtime/driver.h"

/* The driver's codes that the library has no name for. */
enum { INVALID_VALUE = 1, INVALID_DEVICE = 101, INVALID_IMAGE = 200, NOT_FOUND = 500, NOT_READY = 600 };
enum { ILLEGAL_ADDRESS = 700, CONTEXT_IS_DESTROYED = 709, NOT_SUPPORTED = 801, DRIVER_MISMATCH = 803 };
enum { ILLEGAL_STATE = 401, CAPTURE_UNSUPPORTED = 900, CAPTURE_INVALIDATED = 901, CAPTURE_MERGE = 902 };
enum { CAPTURE_UNMATCHED = 903, CAPTURE_UNJOINED = 904, CAPTURE_ISOLATION = 905, CAPTURE_WRONG_THREAD = 908 };
/* Nor has it one for this flag. */
enum { CU_GRAPH_COND_ASSIGN_DEFAULT = 1 };

#pragma GCC visibility push(default)

/* Lets `passes` more calls that can fail succeed, and has the one after them return `error`. Those are the
 * allocations, copies, module loads, launches and waits, and the calls that make a stream, an event, a graph, a
 * node, a conditional handle, an executable or a user object, end a capture, or give a graph a user object. */
void standin_fail_after(unsigned passes, CUresult error);
/* Counts one such call, and returns the error that it should give, or 0. A test may add calls of its own. */
CUresult standin_failure(const char *call);
/* Withdraws that request. Returns the name of the call that failed by it, or NULL if none did. */
const char *standin_stop_failing(void);

/* Has every later call answer `error`, as after a kernel's fault or the driver's end, and takes device memory out
 * of the host's reach. A forked child starts so, with CUDA_ERROR_NOT_INITIALIZED,
 * unless standin_outlive_forks(). */
void standin_break(CUresult error);
void standin_outlive_forks(void);
/* Has an allocation claim to be on another GPU. */
void standin_move(const void *allocation, int ordinal);
/* Leaves room for only `bytes` more than are held now. SIZE_MAX lifts the limit. */
void standin_leave_room(size_t bytes);

typedef struct {
    size_t allocations, bytes; /* Of device, pinned and managed memory. */
    size_t modules, events;
    size_t streams;             /* Without the default ones. */
    size_t graphs, executables; /* With the graph of a capture, and without the bodies of conditional nodes. */
    size_t user_objects;
    size_t queued; /* Copies and launches that have not run yet. */
} StandinUsage;

/* What the process holds now. */
StandinUsage standin_usage(void);

typedef struct {
    size_t waits; /* Synchronizations of a stream or a context, and copies to pageable memory. */
    size_t graph_launches;
    size_t kernels, blocks; /* Those that have run, in a graph or not. */
} StandinCounts;

/* What the process has done so far. */
StandinCounts standin_counts(void);
/* A conditional node counts as one, whatever its body holds. */
size_t standin_node_count(CUgraph graph);

/* The driver's own functions: first the library's, then those of a user with CUDA code of their own. */
#define STANDIN_PROTOTYPE(member, symbol, parameters) CUresult symbol parameters;
DRIVER_FUNCTIONS(STANDIN_PROTOTYPE)
CONDITIONAL_FUNCTIONS(STANDIN_PROTOTYPE)
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, int handle);
CUresult cuCtxDestroy_v2(CUcontext context);
CUresult cuCtxSynchronize(void);
CUresult cuDevicePrimaryCtxReset_v2(int handle);
CUresult cuMemAllocManaged(CUdeviceptr *at, size_t bytes, unsigned flags);
CUresult cuStreamBeginCapture_v2(CUstream stream, int mode);
CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode *after, const void *edges,
                                     size_t after_count, int mode);
CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph);
CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void *), void *argument);

/* NVRTC's. */
typedef struct Program Program;
int nvrtcVersion(int *major, int *minor);
int nvrtcGetNumSupportedArchs(int *count);
int nvrtcGetSupportedArchs(int *known);
const char *nvrtcGetErrorString(int result);
int nvrtcCreateProgram(Program **program, const char *text, const char *name, int header_count,
                       const char *const *header_texts, const char *const *header_names);
int nvrtcCompileProgram(Program *program, int option_count, const char *const *options);
int nvrtcGetProgramLogSize(Program *program, size_t *bytes);
int nvrtcGetProgramLog(Program *program, char *log);
int nvrtcGetCUBINSize(Program *program, size_t *bytes);
int nvrtcGetCUBIN(Program *program, char *cubin);
int nvrtcDestroyProgram(Program **program);

#pragma GCC visibility pop

#endif
