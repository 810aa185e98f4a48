/** @file
 * What a call returns. rj_error_message() has the details. */
#ifndef RAMJET_STATUS_H
#define RAMJET_STATUS_H

#include "linkage.h"

RJ_BEGIN_

/** The outcome of a call. Only RJ_OK is zero. */
typedef enum {
    RJ_OK = 0,                /**< Success. */
    RJ_ERROR_ARGUMENT = 1,    /**< A null pointer, a write to a const array, outputs that overlap... */
    RJ_ERROR_TYPE = 2,        /**< The elements do not fit the functor or the output. */
    RJ_ERROR_LENGTH = 3,      /**< Lengths disagree, none is known, or an output is too short. */
    RJ_ERROR_RANGE = 4,       /**< A slice, index, counter or segment is out of range, or a divisor is 0. */
    RJ_ERROR_LIMIT = 5,       /**< Past a documented limit. */
    RJ_ERROR_MEMORY = 6,      /**< Out of host or device memory. */
    RJ_ERROR_UNAVAILABLE = 7, /**< No GPU, no NVRTC, or a functor with no form for this backend. */
    RJ_ERROR_COMPILE = 8,     /**< A functor cannot be compiled for the GPU. */
    RJ_ERROR_DEVICE = 9,      /**< The CUDA driver or a kernel failed. */
} rj_status;

/** The status's name, such as "RJ_ERROR_TYPE". Never NULL. */
RJ_API const char *rj_status_name(rj_status status);

/** The library's version, as "major.minor.patch". */
RJ_API const char *rj_version(void);

RJ_END_

#endif
