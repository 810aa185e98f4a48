/* A DLPack tensor becomes an array or an rj_pitched. Only one that cannot leaves a node of its own. */
#include <inttypes.h>
#include <ramjet/dlpack.h>

#include "iterators/kinds.h"

/* DLPack's ABI. */
typedef struct {
    const char *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides; /* In elements. With no strides, they lie side by side. */
    uint64_t byte_offset;
} Tensor;

typedef struct {
    uint32_t major, minor;
    void *manager, (*deleter)(void *);
    uint64_t flags;
    Tensor tensor;
} VersionedTensor;

enum { DEVICE_CPU = 1, DEVICE_CUDA = 2, DEVICE_PINNED = 3, DEVICE_MANAGED = 13 };
enum { CODE_INT, CODE_UINT, CODE_FLOAT, CODE_HANDLE, CODE_BFLOAT, CODE_COMPLEX, CODE_BOOL, CODES };
enum { MAJOR_VERSION = 1, FLAG_READ_ONLY = 1 };

typedef enum { NO_TENSOR, OTHER_VERSION, OTHER_DEVICE, OTHER_TYPE, SEVERAL_LANES, NO_SHAPE, BAD_DIMENSION } Reason;

static rj_iter refused(Reason reason, uint64_t first, uint64_t second)
{
    return describe_iter(&(Draft){NODE_REFUSED_TENSOR, .words = {reason, first, second}});
}

static Iter *refuse_type(Call *call, const char *argument, uint64_t code, uint64_t bits)
{
    static const char *const names[CODES] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    return call_fail(call, RJ_ERROR_TYPE, argument,
                     "a DLPack tensor holds %s%" PRIu64 " (type code %" PRIu64
                     "); convert it to floats of 16 to 64 bits, "
                     "bfloat16, complex64, complex128, bool, or integers of 8 to 128 bits",
                     code < CODES ? names[code] : "unknown", bits, code);
}

Iter *open_refused_tensor(Call *call, const Node *node, Iter *const *children)
{
    (void)children;
    const char *argument = node->argument;
    const int64_t number = (int64_t)node->words[1];
    switch ((Reason)node->words[0]) {
    case NO_TENSOR:
        return call_fail(call, RJ_ERROR_ARGUMENT, argument, "a DLPack tensor is a null pointer; pass its address");
    case OTHER_VERSION:
        return call_fail(call, RJ_ERROR_ARGUMENT, argument,
                         "a DLPack tensor has major version %" PRId64
                         "; ask its producer for version 1, or pass one "
                         "without a version to rj_dlpack",
                         number);
    case OTHER_DEVICE:
        return call_fail(call, RJ_ERROR_ARGUMENT, argument,
                         "a DLPack tensor has device type %" PRId64 "; move it to the CPU or to CUDA, or pass a "
                         "versioned one to rj_dlpack_versioned",
                         number);
    case OTHER_TYPE:
        return refuse_type(call, argument, node->words[1], node->words[2]);
    case SEVERAL_LANES:
        return call_fail(call, RJ_ERROR_TYPE, argument,
                         "a DLPack tensor has %" PRId64 " lanes; make them a dimension", number);
    case NO_SHAPE:
        return call_fail(call, RJ_ERROR_ARGUMENT, argument,
                         "a DLPack tensor has an ndim of %" PRId64 " and no shape for it; fill in both", number);
    case BAD_DIMENSION:
        break;
    }
    return call_fail(call, RJ_ERROR_ARGUMENT, argument,
                     "dimension %" PRId64 " of a DLPack tensor, counting from 0, is negative or larger than any "
                     "memory; check its shape and strides",
                     number);
}

/* RJ_VOID if there is none. */
static rj_kind kind_of(const Tensor *tensor)
{
    static const rj_kind kinds[CODES][5] = {
        [CODE_INT] = {RJ_I8, RJ_I16, RJ_I32, RJ_I64, RJ_I128},
        [CODE_UINT] = {RJ_U8, RJ_U16, RJ_U32, RJ_U64, RJ_U128},
        [CODE_FLOAT] = {RJ_VOID, RJ_F16, RJ_F32, RJ_F64},
        [CODE_BFLOAT] = {RJ_VOID, RJ_BF16},
        [CODE_COMPLEX] = {RJ_VOID, RJ_VOID, RJ_VOID, RJ_COMPLEX_F32, RJ_COMPLEX_F64},
        [CODE_BOOL] = {RJ_BOOL}};
    for (size_t k = 0; tensor->code < CODES && k < COUNT_OF(*kinds); k++)
        if (tensor->bits == 8 << k)
            return kinds[tensor->code][k];
    return RJ_VOID;
}

/* The dimensions that have been met, from the last on. The newest may still grow. */
typedef struct {
    rj_type type;
    const void *first;
    bool read_only, has_inner;
    rj_iter inner;
    ptrdiff_t count, stride;
} Nest;

static rj_iter iterator_of(const Nest *nest)
{
    if (nest->has_inner)
        return rj_pitched(nest->inner, (size_t)nest->count, nest->stride);
    return rj_array_of(nest->type, nest->first, (size_t)nest->count, nest->stride, nest->read_only);
}

/* A dimension that carries on where the one inside it ends joins that. False on an overflow. */
static bool add_dimension(Nest *nest, int64_t count, const int64_t *elements_apart)
{
    ptrdiff_t end = 0;
    ptrdiff_t stride = 0;
    if (count == 1)
        return true;
    if (__builtin_mul_overflow(nest->count, nest->stride, &end) ||
        __builtin_mul_overflow(elements_apart ? *elements_apart : nest->count, nest->type.size, &stride))
        return false;
    if (stride == end)
        return !__builtin_mul_overflow(nest->count, count, &nest->count);
    if (nest->count > 1) {
        nest->inner = iterator_of(nest);
        nest->has_inner = true;
    }
    nest->count = count;
    nest->stride = stride;
    return true;
}

static rj_iter elements_of(const Tensor *tensor, const Type *type, bool read_only)
{
    Nest nest = {{(uint16_t)type->kind, (uint16_t)type->alignment, type->size},
                 tensor->data ? (const void *)((uintptr_t)tensor->data + tensor->byte_offset) : NULL,
                 read_only,
                 .count = 1,
                 .stride = type->size};
    for (int32_t k = 0; k < tensor->ndim; k++) {
        if (tensor->shape[k] < 0)
            return refused(BAD_DIMENSION, (uint64_t)k, 0);
        if (!tensor->shape[k])
            nest.count = 0;
    }
    for (int32_t k = tensor->ndim; nest.count && k--;)
        if (!add_dimension(&nest, tensor->shape[k], tensor->strides ? &tensor->strides[k] : NULL))
            return refused(BAD_DIMENSION, (uint64_t)k, 0);
    return iterator_of(&nest);
}

static rj_iter from_tensor(const Tensor *tensor, bool read_only)
{
    const int32_t device = tensor->device_type;
    if (device != DEVICE_CPU && device != DEVICE_CUDA && device != DEVICE_PINNED && device != DEVICE_MANAGED)
        return refused(OTHER_DEVICE, (uint64_t)device, 0);
    if (kind_of(tensor) == RJ_VOID)
        return refused(OTHER_TYPE, tensor->code, tensor->bits);
    if (tensor->lanes != 1)
        return refused(SEVERAL_LANES, tensor->lanes, 0);
    if (tensor->ndim < 0 || (tensor->ndim && !tensor->shape))
        return refused(NO_SHAPE, (uint64_t)tensor->ndim, 0);
    return elements_of(tensor, number_type(kind_of(tensor)), read_only);
}

rj_iter rj_dlpack(const void *tensor)
{
    return tensor ? from_tensor(tensor, false) : refused(NO_TENSOR, 0, 0);
}

/* Under another major version, nothing but the version may be read. */
rj_iter rj_dlpack_versioned(const void *tensor)
{
    const VersionedTensor *versioned = tensor;
    if (!versioned)
        return refused(NO_TENSOR, 0, 0);
    if (versioned->major != MAJOR_VERSION)
        return refused(OTHER_VERSION, versioned->major, 0);
    return from_tensor(&versioned->tensor, versioned->flags & FLAG_READ_ONLY);
}
