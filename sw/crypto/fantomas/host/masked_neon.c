/* ISW masking, with NEON's shuffles for L on each share. Constant time. */
#define IMPL_NAME fantomas_masked_neon

#include "vector/neon.h"

#include "masked_modes.h"
