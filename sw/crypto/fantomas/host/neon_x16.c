/* Sixteen blocks at once, with NEON's shuffles for L. Constant time. */
#define IMPL_NAME fantomas_neon_x16

#include "vector/neon.h"

#include "groups.h"
#include "one_block.h"
#include "vector_modes.h"
