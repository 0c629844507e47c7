/* GFNI's affine instruction in plain C with no branch, for Valgrind, which lacks it. */
#include <immintrin.h>

static inline __m256i plain_affine(__m256i bytes, __m256i matrices)
{
    const __v32qu x = (__v32qu)bytes, rows = (__v32qu)matrices;
    __v32qu result = {0};
    for (unsigned n = 0; n < 32; n++)
        for (unsigned bit = 0; bit < 8; bit++) {
            unsigned sum = x[n] & rows[n / 8 * 8 + 7 - bit];
            for (unsigned half = 4; half > 0; half /= 2)
                sum ^= sum >> half;
            result[n] |= (sum & 1) << bit;
        }
    return (__m256i)result;
}

#undef _mm256_gf2p8affine_epi64_epi8
#define _mm256_gf2p8affine_epi64_epi8(bytes, matrices, zero) plain_affine(bytes, matrices)
