/* Moves bytes into and out of Ascon's lanes. */
#ifndef ASCON_SPONGE_H
#define ASCON_SPONGE_H

#include "ascon.h"
#include "permutation.h"

#if defined ASCON_ZBKB
#define EXPORTED(function, name) ascon_##function##_zbkb_##name
#elif defined ASCON_SIGMA
#define EXPORTED(function, name) ascon_##function##_sigma_##name
#else
#define EXPORTED(function, name) ascon_##function##_plain_##name
#endif

#define PADDING 0x01

#ifdef WHOLE_LANES
/* Such a CPU takes a lane from any address. */
#define are_aligned(first, second) true
#define load_words load_lane
#define store_words store_lane

ALWAYS_INLINE lane load_lane(const uint8_t *bytes)
{
    uint64_t whole;
    __builtin_memcpy(&whole, bytes, LANE_BYTES);
    return (lane){.whole = whole};
}

ALWAYS_INLINE void store_lane(uint8_t *bytes, lane x)
{
    const uint64_t whole = x.whole;
    __builtin_memcpy(bytes, &whole, LANE_BYTES);
}
#else
ALWAYS_INLINE bool are_aligned(const void *first, const void *second)
{
    return ((uintptr_t)first | (uintptr_t)second) % WORD_BYTES == 0;
}

ALWAYS_INLINE lane load_words(const uint8_t *aligned)
{
    return (lane){{load_word(aligned, 0), load_word(aligned, 1)}};
}

ALWAYS_INLINE void store_words(uint8_t *aligned, lane words)
{
    store_word(aligned, 0, words.word[0]);
    store_word(aligned, 1, words.word[1]);
}

/* From any address. */
NEVER_INLINE lane load_lane(const uint8_t *bytes)
{
    return lane_from_words((lane){{load_little_endian(bytes, 0), load_little_endian(bytes, 1)}});
}

NEVER_INLINE void store_lane(uint8_t *bytes, lane x)
{
    x = lane_to_words(x);
    UNROLL(LANE_BYTES)
    for (unsigned i = 0; i < LANE_BYTES; i++)
        bytes[i] = (uint8_t)(x.word[i / WORD_BYTES] >> i % WORD_BYTES * 8);
}
#endif

/* Adds `count` bytes to the first `lanes` lanes, with the padding if they do not fill them. */
NEVER_INLINE void absorb(ascon_state *state, unsigned lanes, const uint8_t *bytes, size_t count)
{
    lane *x = state->x;
    for (; count >= LANE_BYTES; x++, bytes += LANE_BYTES, count -= LANE_BYTES)
        *x = lane_xor(*x, load_lane(bytes));
    if (x < state->x + lanes) {
        uint64_t padded = PADDING;
        while (count)
            padded = padded << 8 | bytes[--count];
        *x = lane_xor(*x, lane_from_words((lane){{(uint32_t)padded, (uint32_t)(padded >> 32)}}));
    }
}

/* Stores that the optimiser may not drop. `bytes` is a multiple of four. */
ALWAYS_INLINE void erase(void *aligned, size_t bytes)
{
    UNROLL(4)
    for (size_t i = 0; i < bytes / WORD_BYTES; i++)
        ((volatile aliased_word *)aligned)[i] = 0;
}

#endif
