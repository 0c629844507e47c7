/* xoshiro128++, by Blackman and Vigna: word for word what the random source gives. See rng.h. */
#ifndef RNG_SOFTWARE_H
#define RNG_SOFTWARE_H

#include "folded_seed.h"

struct cipher_rng {
    uint32_t seeded;
    uint32_t state[RNG_STATE_WORDS];
};

#define rng_source_is_seeded() true

/* One step, on words or on vectors of them. */
#define XOSHIRO_NEXT(type, state)                                                  \
    __extension__({                                                                \
        const type a = (state)[0], b = (state)[1], c = (state)[2], d = (state)[3]; \
        const type ac = a ^ c, bd = b ^ d;                                         \
        (state)[0] = a ^ bd;                                                       \
        (state)[1] = b ^ ac;                                                       \
        (state)[2] = ac ^ b << 9;                                                  \
        (state)[3] = bd << 11 | bd >> 21;                                          \
        ((a + d) << 7 | (a + d) >> 25) + a;                                        \
    })

ALWAYS_INLINE uint32_t rng_word(cipher_rng *rng)
{
    return XOSHIRO_NEXT(uint32_t, rng->state);
}

static inline void rng_seed(cipher_rng *rng, const uint8_t seed[RNG_SEED_BYTES])
{
    for (size_t i = 0; i < RNG_STATE_WORDS; i++)
        rng->state[i] = rng_folded_seed(seed, i);
    rng->state[RNG_STATE_WORDS - 1] |= 1; /* a state of zeros never leaves zero */
    for (size_t i = 0; i < RNG_DISCARDED_WORDS; i++)
        rng_word(rng);
    rng->seeded = RNG_SEEDED;
}

static inline void rng_give_zeros(cipher_rng *rng)
{
    for (size_t i = 0; i < RNG_STATE_WORDS; i++)
        rng->state[i] = 0;
}

#endif
