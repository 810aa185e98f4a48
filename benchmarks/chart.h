/* The table as a picture: one bar for each headline row, against its fastest peer. */
#ifndef BENCHMARKS_CHART_H
#define BENCHMARKS_CHART_H

#include "benchmarks/measure.h"

void chart_add(const Row *row, const Measurement *result);
/* Writes an SVG file. False, with errno set, if it cannot. */
bool chart_save(const char *path);

#endif
