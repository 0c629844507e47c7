/* One block at a time, with NEON's shuffles for L. Constant time. */
#define IMPL_NAME fantomas_neon

#include "vector/neon.h"

#include "one_block.h"
#include "vector_modes.h"
