#define IMPL_NAME present128_avx2
#define KEY_BITS 128

#include "vector/avx2.h"

#include "nibble_planes.h"
