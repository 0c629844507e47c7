/* The vector layer on AVX2. See vector.h. */
#ifndef VECTOR_AVX2_H
#define VECTOR_AVX2_H

#ifndef __AVX2__
#error "this implementation needs an x86 CPU, and -mavx2"
#endif

#include <immintrin.h>

#define VECTOR_BYTES 32
#include "vector.h"

ALWAYS_INLINE vector load_lane(const void *bytes)
{
    return (vector)_mm256_broadcastsi128_si256(_mm_loadu_si128(bytes));
}

ALWAYS_INLINE vector load_lanes(const void *first, const void *rest)
{
    return (vector)_mm256_inserti128_si256((__m256i)load_lane(first), _mm_loadu_si128(rest), 1);
}

ALWAYS_INLINE vector shuffle(vector table, vector indices)
{
    return (vector)_mm256_shuffle_epi8((__m256i)table, (__m256i)indices);
}

ALWAYS_INLINE vector zip_bytes(vector a, vector b, bool high)
{
    return (vector)(high ? _mm256_unpackhi_epi8((__m256i)a, (__m256i)b)
                         : _mm256_unpacklo_epi8((__m256i)a, (__m256i)b));
}

ALWAYS_INLINE vector zip_halves(vector a, vector b, bool high)
{
    return (vector)(high ? _mm256_unpackhi_epi64((__m256i)a, (__m256i)b)
                         : _mm256_unpacklo_epi64((__m256i)a, (__m256i)b));
}

ALWAYS_INLINE vector zip_words(vector a, vector b, bool high)
{
    return (vector)(high ? _mm256_unpackhi_epi16((__m256i)a, (__m256i)b)
                         : _mm256_unpacklo_epi16((__m256i)a, (__m256i)b));
}

#endif
