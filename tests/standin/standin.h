/* What a test may ask of the stand-in driver, beyond what the library does. */
#ifndef TESTS_STANDIN_H
#define TESTS_STANDIN_H

#include "lib/cuda/driver.h"

/* The driver's codes that the library has no name for. */
enum { INVALID_VALUE = 1, INVALID_DEVICE = 101, INVALID_IMAGE = 200, NOT_FOUND = 500, NOT_READY = 600 };
enum { ILLEGAL_ADDRESS = 700 };

#pragma GCC visibility push(default)

/* Lets `passes` more calls that can fail succeed, and has the one after them return `error`. Those are the
 * allocations, copies, compiles, module loads, launches and waits. */
void standin_fail_after(unsigned passes, CUresult error);
/* Counts one such call, and returns the error that it should give, or 0. A test may add calls of its own. */
CUresult standin_failure(const char *call);
/* Withdraws that request. Returns the name of the call that failed by it, or NULL if none did. */
const char *standin_stop_failing(void);

typedef struct {
    size_t allocations, bytes; /* Of device, pinned and managed memory. */
    size_t modules, programs;
    size_t queued; /* Copies and launches that have not run yet. */
} StandinUsage;

/* What the process holds now. */
StandinUsage standin_usage(void);

/* The driver's own functions: first the library's, then those of a user with CUDA code of their own. */
#define STANDIN_PROTOTYPE(member, symbol, parameters) CUresult symbol parameters;
DRIVER_FUNCTIONS(STANDIN_PROTOTYPE)
CUresult cuCtxGetCurrent(CUcontext *context);
CUresult cuCtxSynchronize(void);
CUresult cuMemAllocManaged(CUdeviceptr *at, size_t bytes, unsigned flags);
CUresult cuStreamCreate(CUstream *stream, unsigned flags);
CUresult cuStreamDestroy_v2(CUstream stream);
CUresult cuStreamQuery(CUstream stream);

/* NVRTC's. */
typedef struct Program Program;
int nvrtcVersion(int *major, int *minor);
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
