/* Instructions of RISC-V's Zbkb, for which GCC 12 has no patterns. All take constant time. */
#ifndef CRYPTO_ZBKB_H
#define CRYPTO_ZBKB_H

#include "primitives.h"

#define ZBKB_UNARY(name)                             \
    ALWAYS_INLINE uint32_t name(uint32_t x)          \
    {                                                \
        __asm__(#name " %0, %1" : "=r"(x) : "r"(x)); \
        return x;                                    \
    }

#define ZBKB_BINARY(name)                                        \
    ALWAYS_INLINE uint32_t name(uint32_t x, uint32_t y)          \
    {                                                            \
        __asm__(#name " %0, %1, %2" : "=r"(x) : "r"(x), "r"(y)); \
        return x;                                                \
    }

ZBKB_UNARY(zip)    /* the low half to the even bits, and the high half to the odd ones */
ZBKB_UNARY(unzip)  /* and back */
ZBKB_BINARY(pack)  /* the two low halves, the first one lower */
ZBKB_BINARY(packh) /* the two low bytes, likewise */
ZBKB_BINARY(xnor)

/* To the right. The assembler makes `ror` by a constant `rori`. */
ALWAYS_INLINE uint32_t rotate(uint32_t x, unsigned places)
{
    if (places % 32)
        __asm__("ror %0, %1, %2" : "=r"(x) : "r"(x), "rK"(places % 32));
    return x;
}

/* The first word's high half and the second word's low half change places. */
ALWAYS_INLINE void trade_halves(uint32_t *first, uint32_t *second)
{
    const uint32_t high = pack(rotate(*first, 16), rotate(*second, 16));
    *first = pack(*first, *second);
    *second = high;
}

#endif
