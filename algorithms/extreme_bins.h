/* The least or the greatest float in each bin, by atomics on integers. */
#ifndef ALGORITHMS_EXTREME_BINS_H
#define ALGORITHMS_EXTREME_BINS_H

#include "lib/job/histogram.h"

/* Both take a settled folding, and the type of its accumulator. */
bool suits_extreme_bins(Folding folding, const Type *type);
void add_extreme_bins(Call *call, Iter *bins, Folding folding, const Type *type);

#endif
