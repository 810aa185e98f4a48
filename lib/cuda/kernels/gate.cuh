/* A step that follows a check of segments has a gate, which the check shuts if a segment is bad. Then the step's
 * kernels must write no output, and trust no bounds. */
#pragma once

DEVICE bool is_shut(const Arguments &p)
{
#if HAS_GATE
    return get<Gate>(p, 0);
#else
    return false;
#endif
}
