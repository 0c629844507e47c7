/* The bitsliced and diagonal kernels, with Zbkb's instructions in their transposes. Constant time. */
#define IMPL_NAME fantomas_zbkb
#define FANTOMAS_ZBKB

#include "bitsliced.c"
