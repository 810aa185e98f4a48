/** @file
 * All of Ramjet: Thrust's algorithms and iterators for C, on the GPU or the CPU. */
#ifndef RAMJET_H
#define RAMJET_H

#include "context.h"
#include "define.h"
#include "find.h"
#include "functors.h"
#include "iterators.h"
#include "reduce.h"
#include "scan.h"
#include "segmented.h"
#include "sort.h"
#include "status.h"
#include "transform.h"
#include "types.h"

#endif
