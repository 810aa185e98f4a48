/* A sort of wide elements moves a narrow proxy of each, with its index, and then gathers the elements once. */
#ifndef JOB_SORT_PROXY_H
#define JOB_SORT_PROXY_H

#include "lib/job/job.h"

/* The proxies are in the order `before` exactly when their keys are in the sort's. */
typedef struct {
    Iter *it; /* NULL if there is none that a sort can move with an index. `before` is then that of the keys. */
    Functor *before;
} Proxy;

/* The narrowest of these: the keys themselves, the words of their SortKey, or the bytes of them that the comparator
 * reads. If the keys may have gaps, no function of the user's is called to make a proxy. */
Proxy sort_proxy(Call *call, Iter *keys, Functor *before, bool has_gaps);

#endif
