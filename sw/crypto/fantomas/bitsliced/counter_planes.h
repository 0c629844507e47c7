/* The planes of thirty-two consecutive counter blocks, built without a transpose. */
#ifndef FANTOMAS_COUNTER_PLANES_H
#define FANTOMAS_COUNTER_PLANES_H

#include "planes.h"

/* All ones or all zeros for each bit of the low byte. The shifts go side by side, so none waits. */
ALWAYS_INLINE void spread_byte(uint32_t x[8], uint32_t byte)
{
    EACH_ROW(i, 8) {
        x[i] = byte << (31 - i);
        OPAQUE(x[i]);
    }
    EACH_ROW(i, 8)
        x[i] = (uint32_t)((int32_t)x[i] >> 31);
}

/* Block b is the first twelve bytes of `iv`, then low + b, big-endian, with `whitening` added. */
ALWAYS_INLINE void counter_planes(uint32_t planes[PLANES], const uint8_t *iv, uint32_t low,
                                  const uint32_t whitening[4])
{
    static const uint32_t block_number[5] = {0xaaaaaaaau, 0xccccccccu, 0xf0f0f0f0u, 0xff00ff00u,
                                             0xffff0000u};
    uint32_t x[8], changed[8];
    for (unsigned word = 0; word < 3; word++) {
        uint32_t bytes = load_word(iv, word) ^ whitening[word];
        for (const uint32_t *end = planes + 32; planes != end; planes += 8, bytes >>= 8) {
            spread_byte(x, bytes);
            EACH_ROW(i, 8)
                planes[i] = x[i];
        }
    }

    /* Above its five lowest bits the counter has two values: the blocks in `late` have the next. */
    const unsigned skew = low % PLANE_BLOCKS;
    const uint32_t late = ~(UINT32_MAX >> skew);
    uint32_t early = reverse_bytes(low - skew), change = reverse_bytes(low ^ (low + PLANE_BLOCKS));
    early ^= whitening[3];
    for (const uint32_t *end = planes + 32; planes != end; planes += 8, early >>= 8, change >>= 8) {
        spread_byte(x, early);
        spread_byte(changed, change);
        EACH_ROW(i, 8)
            planes[i] = x[i] ^ (changed[i] & late);
    }
    EACH_ROW(i, 5)
        (planes - 8)[i] ^= block_number[i] >> skew | block_number[i] << (-skew & 31);
}

#endif
