/* As avx2.c, with GFNI for single blocks, on CPUs that have it without AVX-512. Constant time. */
#define IMPL_NAME fantomas_avx2_gfni
#define GFNI_BLOCK

#include "avx2.c"
