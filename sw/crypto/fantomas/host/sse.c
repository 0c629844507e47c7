/* One block at a time, with SSSE3's shuffles for L. Constant time. */
#define IMPL_NAME fantomas_sse

#include "vector/ssse3.h"

#include "one_block.h"
#include "vector_modes.h"
