/* Sixteen blocks at once, with SSSE3's shuffles for L. Constant time. */
#define IMPL_NAME fantomas_sse_x16

#include "vector/ssse3.h"

#include "groups.h"
#include "one_block.h"
#include "vector_modes.h"
