/* ISW masking on 32 blocks at once, with AVX2's shuffles for L on each share. Constant time. */
#define IMPL_NAME fantomas_masked_avx2

#include "vector/avx2.h"

#include "masked_groups.h"
#include "vector_modes.h"
