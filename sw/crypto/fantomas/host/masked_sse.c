/* ISW masking, with SSSE3's shuffles for L on each share. Constant time. */
#define IMPL_NAME fantomas_masked_sse

#include "vector/ssse3.h"

#include "masked_modes.h"
