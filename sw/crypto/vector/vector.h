/* The vector layer: all that the host's kernels know of an instruction set.
 *
 * A kernel includes ssse3.h, avx2.h, avx512.h or neon.h. A vector is one, two or four lanes of 16
 * bytes, and takes C's operators byte by byte. Besides what is here, each of those headers defines
 *
 *   load_lane(bytes)             16 bytes, in every lane
 *   load_lanes(first, rest)      16 bytes from `first`, and any other lane from `rest`
 *   shuffle(table, indices)      look-up within each lane; every index must be below 16
 *   zip_bytes(a, b, high)        a0 b0 a1 b1 ..., from the low or the high half of each lane
 *   zip_words(a, b, high)        the same, 16 bits at a time; not on AVX-512, which needs none
 *   zip_halves(a, b, high)       the same, 64 bits at a time; on AVX2 alone
 *
 * Addresses may have any alignment. No operation takes a time that depends on a vector's value. */
#ifndef VECTOR_VECTOR_H
#define VECTOR_VECTOR_H

#include "primitives.h"

#define LANE_BYTES 16
#define VECTOR_LANES (VECTOR_BYTES / LANE_BYTES)

typedef uint8_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t vector16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t vector32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t vector64 __attribute__((vector_size(VECTOR_BYTES)));

ALWAYS_INLINE vector load_vector(const void *bytes)
{
    vector x;
    __builtin_memcpy(&x, bytes, VECTOR_BYTES);
    return x;
}

ALWAYS_INLINE void store_vector(void *bytes, vector x)
{
    __builtin_memcpy(bytes, &x, VECTOR_BYTES);
}

/* Stores the first lane. */
ALWAYS_INLINE void store_lane(void *bytes, vector x)
{
    __builtin_memcpy(bytes, &x, LANE_BYTES);
}

ALWAYS_INLINE vector every_byte(uint8_t byte)
{
    return (vector){0} + byte;
}

ALWAYS_INLINE vector low_nibbles(vector x)
{
    return x & 15;
}

ALWAYS_INLINE vector high_nibbles(vector x)
{
    return x >> 4;
}

#if defined __AVX512VL__ && VECTOR_BYTES > 16
/* Any bitwise `function` of three vectors, written in terms of P, Q and R. It overwrites the first.
 * Around the intrinsic, GCC adds a copy for every other one. */
enum { P = 0xf0, Q = 0xcc, R = 0xaa };
#define TERNARY(p, q, r, function)                                                \
    __extension__({                                                               \
        vector result_ = (p);                                                     \
        __asm__("vpternlogq %3, %2, %1, %0"                                       \
                : "+v"(result_) : "v"(q), "vm"(r), "n"((function) & 0xff));       \
        result_;                                                                  \
    })
#endif

/* Exchanges the `mask` bits of `low` with the bits `distance` above them in `high`. */
ALWAYS_INLINE void swap_vector_bits(vector *low, vector *high, unsigned distance, uint16_t mask)
{
    const vector16 difference = ((vector16)*low ^ (vector16)*high >> distance) & mask;
    *low ^= (vector)difference;
    *high ^= (vector)(difference << distance);
}

#endif
