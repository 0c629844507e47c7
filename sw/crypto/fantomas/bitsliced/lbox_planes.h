/* The L-box on bit planes: sixteen values, each holding the same bit of many 16-bit words.
 *
 * Each result is written as soon as it is ready, which frees its register and keeps stores apart.
 * `inverse` is always a compile-time constant. */
#ifndef FANTOMAS_LBOX_PLANES_H
#define FANTOMAS_LBOX_PLANES_H

#include "lbox_network.h"
#include "primitives.h"

#define COLUMNS 16

/* The inverse is the same network with its ends reordered. Hex digit n, from the right, is the
 * plane that the network's input or output n then stands for. */
#define INVERSE_INPUT_PLANES 0x8dcf1ab06954327eull
#define INVERSE_OUTPUT_PLANES 0xa05d8c176fe43b29ull
#define PLANE_AT(order, n) (inverse ? (unsigned)((order) >> 4 * (n) & 15) : (n))
#define INPUT_PLANE(n) PLANE_AT(INVERSE_INPUT_PLANES, n)
#define OUTPUT_PLANE(n) PLANE_AT(INVERSE_OUTPUT_PLANES, n)

#define READ_PLANE(signal, n) const uint32_t signal = in[INPUT_PLANE(n)];
#define XOR_PLANES(signal, left, right) const uint32_t signal = left ^ right;
#define WRITE_PLANE(n, signal) out[OUTPUT_PLANE(n)] = signal;

ALWAYS_INLINE void lbox_planes(uint32_t out[COLUMNS], const uint32_t in[COLUMNS], bool inverse)
{
    LBOX_NETWORK(READ_PLANE, XOR_PLANES, WRITE_PLANE)
}

#endif
