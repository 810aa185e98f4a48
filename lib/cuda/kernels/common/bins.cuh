/* The numbers of bins, which `Keys` gives as integers of any type. */
#pragma once

typedef Keys::Item Key;

/* A negative key becomes a large bin, in as few bits as will do. */
typedef Unit<larger<u32>(sizeof(Key), 4)> Bin;

/* Reports a key that is not below `bins`. One test serves all that a thread has loaded. */
template <u32 N> DEVICE void check_keys(const Arguments &p, const Key (&keys)[N], u64 bins, u64 argument)
{
    Bin highest = 0;
    EACH(k, N)
        highest = larger<Bin>(highest, keys[k]);
    if (highest >= bins)
        report_error(p.header, DATA_ERROR_INDEX, argument, (Key)highest, bins);
}
