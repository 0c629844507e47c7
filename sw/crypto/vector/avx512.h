/* The vector layer on AVX-512. See vector.h. */
#ifndef VECTOR_AVX512_H
#define VECTOR_AVX512_H

#ifndef __AVX512BW__
#error "this implementation needs an x86 CPU, and -mavx512bw"
#endif

#include <immintrin.h>

#define VECTOR_BYTES 64
#include "vector.h"

ALWAYS_INLINE vector load_lane(const void *bytes)
{
    return (vector)_mm512_broadcast_i32x4(_mm_loadu_si128(bytes));
}

/* The last lane is loaded and dropped, so `rest` must have a whole vector. */
ALWAYS_INLINE vector load_lanes(const void *first, const void *rest)
{
    return (vector)_mm512_alignr_epi64((__m512i)load_vector(rest), (__m512i)load_lane(first), 6);
}

ALWAYS_INLINE vector shuffle(vector table, vector indices)
{
    return (vector)_mm512_shuffle_epi8((__m512i)table, (__m512i)indices);
}

ALWAYS_INLINE vector zip_bytes(vector a, vector b, bool high)
{
    return (vector)(high ? _mm512_unpackhi_epi8((__m512i)a, (__m512i)b)
                         : _mm512_unpacklo_epi8((__m512i)a, (__m512i)b));
}

#endif
