/* 64 blocks at once, or 16 if no more are left: S in ternary logic, and L by GFNI's bit
 * matrices. Constant time. */
#define IMPL_NAME fantomas_avx512
#define AFFINE_LBOX
#define GFNI_BLOCK

#include "vector/avx2.h"

#include "avx512_groups.h"
#include "half_groups.h"
#include "vector_modes.h"
