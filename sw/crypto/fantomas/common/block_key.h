/* The key as four 32-bit words, like a block, for the kernels that transpose their state.
 *
 * They all encrypt in these steps, and decrypt by taking them backwards:
 *
 *   add PLAINTEXT_FLIPS and the key; twelve times, add the constant, S, L and add the key;
 *   add CIPHERTEXT_FLIPS
 *
 * The flips, and those inside the key, are the complements that s_layer.h asks for. */
#ifndef FANTOMAS_BLOCK_KEY_H
#define FANTOMAS_BLOCK_KEY_H

#include "matrix.h"
#include "s_shortcut.h"

#define ROUNDS 12
#define BLOCK_BYTES 16
#define PAIRS (STATE_WORDS / 2)
#define EACH_PAIR(pair) UNROLL(4) for (unsigned pair = 0; pair < PAIRS; pair++)

#define PAIR_FLIPS(words, pair) \
    (((words) >> 2 * (pair) & 1) * 0x0000ffffu | ((words) >> 2 * (pair) & 2) * 0x7fff8000u)
#define PLAINTEXT_FLIPS(pair) PAIR_FLIPS(S_OUTPUT_COMPLEMENTS, pair)
#define CIPHERTEXT_FLIPS(pair) PAIR_FLIPS(S_INPUT_COMPLEMENTS, pair)

/* The constant of round r, counted from 1, and f(1), ..., f(12). */
#define ROUND_CONSTANT(r)                                                              \
    (((r) & 1 ? COLUMN(0) : 0) ^ ((r) & 2 ? COLUMN(1) : 0) ^ ((r) & 4 ? COLUMN(2) : 0) ^ \
     ((r) & 8 ? COLUMN(3) : 0))
#define EACH_ROUND(f) f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12)

ALWAYS_INLINE void load_block_key(uint32_t key[PAIRS], const uint8_t *bytes)
{
    EACH_PAIR(i)
        key[i] = load_little_endian(bytes, i) ^ PLAINTEXT_FLIPS(i) ^ CIPHERTEXT_FLIPS(i);
}

/* The compiler may neither move this load nor hold its value in a register for later. */
ALWAYS_INLINE uint32_t load_here(const volatile uint32_t *word)
{
    return *word;
}

#endif
