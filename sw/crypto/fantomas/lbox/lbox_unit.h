/* The L-box and the key addition in one custom instruction, which always does both lanes. */
#ifndef FANTOMAS_LBOX_UNIT_H
#define FANTOMAS_LBOX_UNIT_H

#include "hal.h"
#include "primitives.h"

/* A round is so short that loop overhead counts, and all twelve fit the instruction cache. */
#define ROUNDS_UNROLLED 12

ALWAYS_INLINE uint32_t lbox(uint32_t word, uint32_t key, unsigned lanes)
{
    (void)lanes;
    return ALT_CI_LBOX_0(0, word, key);
}

ALWAYS_INLINE uint32_t lbox_inverse(uint32_t word, uint32_t key, unsigned lanes)
{
    (void)lanes;
    return ALT_CI_LBOX_0(1, word, key);
}

ALWAYS_INLINE void prepare_lbox(bool inverse)
{
    (void)inverse;
}

#include "fantomas/common/round_by_word_template.h"

#endif
