#define IMPL_NAME present80_avx2
#define KEY_BITS 80

#include "vector/avx2.h"

#include "nibble_planes.h"
