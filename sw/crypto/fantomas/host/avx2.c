/* 256 blocks at once as bit planes, and what is left 32 or 16 at once with shuffles.
 * Constant time. */
#ifndef IMPL_NAME
#define IMPL_NAME fantomas_avx2
#endif

#include "vector/avx2.h"

#include "bit_planes.h"
#include "groups.h"
#include "half_groups.h"
#include "vector_modes.h"
