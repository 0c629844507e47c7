/* The L-box by parities, from the parity instruction, for a lone block.
 *
 * The high half of each register holds its word again, so one instruction finds two bits of that
 * word and nothing is packed or unpacked between rounds. The copy has its bytes exchanged, which
 * lets one rotation rebuild it. Eight masks then serve, few enough to stay in registers. */
#ifndef FANTOMAS_LBOX_PARITY_MIRRORED_H
#define FANTOMAS_LBOX_PARITY_MIRRORED_H

#include "hal.h"
#include "fantomas/common/matrix.h"
#include "fantomas/common/s_layer.h"

_Static_assert(LANES == 1, "both halves of a register belong to one block");

#define MIRRORED(word) (((word) & 0xffffu) | ((word) & 0xff00u) << 8 | ((word) & 0xffu) << 24)
#define IN_LAYOUT MIRRORED
#define ADD_KEY add_stored_key
#define CONSTANTS_AHEAD 1
#define ROUNDS_UNROLLED 2

#define MASK_COUNT 8
#define MASK(f, low, high) (f(low) | (MIRRORED(f(high)) & 0xffff0000u))
#define MASKS(f)                                                        \
    {MASK(f, 7, 15), MASK(f, 6, 14), MASK(f, 5, 13), MASK(f, 4, 12),    \
     MASK(f, 3, 11), MASK(f, 2, 10), MASK(f, 1, 9),  MASK(f, 0, 8)}

/* MIRRORED, in an order that leaves no shift waiting. */
ALWAYS_INLINE void lay_out(uint32_t x[STATE_WORDS])
{
    UNROLL(8)
    for (unsigned i = 0; i < STATE_WORDS; i++) {
        const uint32_t high = x[i] << 8, low = x[i] << 24;
        x[i] &= 0xffffu;
        x[i] |= high & 0x00ff0000u;
        x[i] |= low;
    }
}

/* The low byte of the product in byte 0, and its high byte in byte 2. */
ALWAYS_INLINE uint32_t product_bytes(uint32_t word, bool inverse)
{
    static const uint32_t masks[2][MASK_COUNT] = {MASKS(ROW), MASKS(COLUMN)};
    uint32_t bytes = 0;
    UNROLL(MASK_COUNT)
    for (unsigned i = 0; i < MASK_COUNT; i++)
        bytes = bytes << 1 | ALT_CI_PARITY_0(3, word, masks[inverse][i]); /* 16-bit chunks */
    return bytes;
}

ALWAYS_INLINE uint32_t rotate_right_by_a_byte(uint32_t word)
{
#ifdef __nios2__ /* GCC would spend a register on the count */
    __asm__("roli %0, %1, 24" : "=r"(word) : "r"(word));
    return word;
#else
    return word >> 8 | word << 24;
#endif
}

/* The key stays in memory, since the masks need the registers more. Loads deliver late, so they
 * run two words ahead. */
ALWAYS_INLINE void add_stored_key(uint32_t x[STATE_WORDS], const volatile uint32_t key[STATE_WORDS])
{
    uint32_t loaded[STATE_WORDS];
    UNROLL(16)
    for (unsigned i = 0; i < STATE_WORDS + 2; i++) {
        if (i < STATE_WORDS)
            loaded[i] = key[i];
        if (i >= 2)
            x[i - 2] ^= loaded[i - 2];
    }
}

/* Leaves the last word to be XORed with the result. A rotation delivers late, so each is used a
 * word later. */
ALWAYS_INLINE uint32_t begin_l_layer(uint32_t x[STATE_WORDS], bool inverse)
{
    uint32_t rotated = 0;
    UNROLL(8)
    for (unsigned i = 0; i < STATE_WORDS; i++) {
        x[i] = product_bytes(x[i], inverse);
        if (i > 0)
            x[i - 1] ^= rotated;
        rotated = rotate_right_by_a_byte(x[i]);
    }
    return rotated;
}

ALWAYS_INLINE void encrypt_round(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    (void)lanes;
    s_forward(x, S_STEPS);
    const uint32_t rest = begin_l_layer(x, false);
    add_stored_key(x, key);
    x[STATE_WORDS - 1] ^= rest;
}

ALWAYS_INLINE void decrypt_round(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    (void)lanes;
    add_stored_key(x, key);
    const uint32_t rest = begin_l_layer(x, true);
    s_step(x, S_STEPS - 1); /* neither step reads the last word */
    s_step(x, S_STEPS - 2);
    x[STATE_WORDS - 1] ^= rest;
    s_backward(x, S_STEPS - 2);
}

#endif
