/* The circuits of rows.h, on vectors. Include a vector layer first. */
#ifndef PRESENT_HOST_VECTOR_S_LAYER_H
#define PRESENT_HOST_VECTOR_S_LAYER_H

#include "present/rows.h"

#define EACH_ROW(row) UNROLL(4) for (unsigned row = 0; row < ROWS; row++)

ALWAYS_INLINE void s_layer(vector x[ROWS])
{
    const vector a = x[1] ^ x[2], b = x[3] ^ (x[2] & a), d = x[2] ^ (a & b);
    const vector c = a ^ x[0] ^ b, e = d ^ ~x[0];
    x[1] = c ^ (x[0] | d);
    x[0] ^= b;
    x[2] = b ^ (c | e);
    x[3] = x[1] ^ e;
}

ALWAYS_INLINE void inverse_s_layer(vector x[ROWS])
{
    const vector a = x[1] ^ x[3], b = x[2] ^ (x[1] & x[3]), c = x[0] ^ a;
    x[0] = b ^ ~x[0];
    const vector d = x[1] ^ (a & x[0]), e = b & (c ^ d);
    x[1] = c ^ e;
    x[2] = e ^ ~d;
    x[3] = b ^ (c | d);
}

#endif
