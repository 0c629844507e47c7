/* Masks from Hash_DRBG, in requests of 4,096 bytes. See rng.h. */
#ifndef RNG_DRBG_WORDS_H
#define RNG_DRBG_WORDS_H

#include "hash_drbg.h"

_Static_assert(RNG_SEED_BYTES == HASH_DRBG_SEED_BYTES, "the seed goes to Hash_DRBG whole");

/* Ending a request costs about three digests. */
#define RNG_REQUEST_WORDS 1024

#define RNG_MOST_RESERVED_WORDS 264

struct cipher_rng {
    uint32_t seeded;
    uint32_t made; /* words of this request */
    uint32_t kept_bits;
    uint32_t next, end; /* of the words that were made and not yet drawn */
    hash_drbg drbg;
    uint32_t words[RNG_MOST_RESERVED_WORDS + SHA256_DIGEST_WORDS];
};

#define rng_source_is_seeded() true

NEVER_INLINE __attribute__((unused)) void rng_make_ahead(cipher_rng *rng, uint32_t wanted)
{
    uint32_t ready = 0;
    while (rng->next != rng->end)
        rng->words[ready++] = rng->words[rng->next++];
    for (; ready < wanted && ready < RNG_MOST_RESERVED_WORDS; ready += SHA256_DIGEST_WORDS) {
        if (rng->made == RNG_REQUEST_WORDS) {
            hash_drbg_end_request(&rng->drbg);
            rng->made = 0;
        }
        hash_drbg_next(&rng->drbg, rng->words + ready);
        rng->made += SHA256_DIGEST_WORDS;
    }
    rng->next = 0;
    rng->end = ready;
}

/* SHA-256 pushes a masked round out of the instruction cache, and a miss may join two shares. So
 * with two, the words are made ahead, and drawn without a call. More would not fit that cache. */
#if SHARES == 2
#define rng_reserve rng_make_ahead
ALWAYS_INLINE
#else
NEVER_INLINE __attribute__((unused))
#endif
uint32_t rng_word(cipher_rng *rng)
{
    if (__builtin_expect(rng->next == rng->end, 0))
        rng_make_ahead(rng, 1);
    return rng->words[rng->next++] & rng->kept_bits;
}

static inline void rng_seed(cipher_rng *rng, const uint8_t seed[RNG_SEED_BYTES])
{
    hash_drbg_instantiate(&rng->drbg, seed);
    rng->made = rng->next = rng->end = 0;
    rng->kept_bits = UINT32_MAX;
    rng->seeded = RNG_SEEDED;
}

static inline void rng_give_zeros(cipher_rng *rng)
{
    rng->kept_bits = 0;
}

#endif
