/* Software twins of the custom instructions, so that kernels which use them run on the host.
 * There is no bypass mask here, so hal_uncached returns its argument. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdint.h>

#include "fantomas/common/matrix.h"
#include "round_twin.h"

static inline uint32_t parity_twin(unsigned n, uint32_t dataa, uint32_t datab)
{
    static const uint32_t lowest_bits[] = {0x55555555, 0x11111111, 0x01010101, 0x00010001, 1};
    unsigned last_fold = n < 4 ? n : 4;
    uint32_t bits = dataa & datab;
    for (unsigned fold = 0; fold <= last_fold; fold++)
        bits ^= bits >> (1u << fold);
    return bits & lowest_bits[last_fold];
}

static inline uint32_t lbox_twin(unsigned n, uint32_t dataa, uint32_t datab)
{
    static const uint32_t columns[2][16] = {{EACH_BIT(COLUMN)}, {EACH_BIT(ROW)}};
    unsigned inverse = n & 1;
    uint32_t input = inverse ? dataa ^ datab : dataa;
    uint32_t result = inverse ? 0 : datab;
    for (unsigned bit = 0; bit < 32; bit++)
        if (input >> bit & 1)
            result ^= columns[inverse][bit % 16] << (bit & 16);
    return result;
}

#define ALT_CI_PARITY_0(n, A, B) parity_twin(n, A, B)
#define ALT_CI_LBOX_0_N 0 /* for assembly, which is compiled here and never run */
#define ALT_CI_LBOX_0(n, A, B) lbox_twin(n, A, B)
#define ALT_CI_ROUND_0(n, A, B) round_twin(n, A, B)

#endif
