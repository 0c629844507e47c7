/* 64 blocks at once, and what is left 16 at once: S in ternary logic, and L by GFNI's bit
 * matrices. Constant time. */
#define IMPL_NAME fantomas_avx512
#define AFFINE_LBOX

#include "vector/avx2.h"

#include "avx512_groups.h"
#include "half_groups.h"
#include "vector_modes.h"
