/* Takes the place of the lifter (the translator of machine code) on a processor other than x86-64, and in a
 * build without Zydis. */
#include "lib/lift/lift.h"

#include <fenv.h>
#include <float.h>

const char *decoder_missing(void)
{
    return "this build of Ramjet has no decoder, which needs x86-64 and Zydis 4";
}

const Lifted *lifted_for(const Signature *signature, char refusal[static REFUSAL_BYTES])
{
    (void)signature;
    refusal[0] = '\0';
    return NULL;
}

bool floats_are_default(void)
{
    volatile float least = FLT_TRUE_MIN;
    return fegetround() == FE_TONEAREST && least * 2 != 0;
}

bool collation_is_default(void)
{
    return false;
}
