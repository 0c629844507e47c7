/* The kernel without the instruction. No branch or address depends on a secret. */
#define IMPL_NAME mine_toy_plain /* cipher_impl, as the manifest names them */

#include "primitives.h"

/* 0xff in each byte whose lowest bit is set. */
static inline uint32_t byte_masks(uint32_t word)
{
    uint32_t bits = word & 0x01010101u;
    return (bits << 8) - bits;
}

static inline uint32_t multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    UNROLL(8)
    for (int bit = 0; bit < 8; bit++) {
        product ^= a & byte_masks(b >> bit);
        a = (a & 0x7f7f7f7fu) << 1 ^ (byte_masks(a >> 7) & 0x1b1b1b1bu);
    }
    return product;
}

#include "kernel.h"
