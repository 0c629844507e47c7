/* Either King on three shares, against first-order power analysis. As in van Dijk's thesis, a
 * batch draws 24 random words and the key is added to one share, unshared.
 *
 * The shares rest in memory. The linear steps take one share at a time, so a register or bus never
 * sees more than two in one transition, and the nonlinear step takes one triple at a time. */
#include "cipher.h"
#include "clear_registers.h"
#include "linear.h"
#include "masking.h"
#include "threshold_sbox.h"

_Static_assert(SHARES == 3, "the threshold S-box has three shares");

typedef struct {
    schedule forward, inverse;
    cipher_rng *rng;
} context;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    rng_require_seeded(rng);
    ctx->rng = rng;
    make_schedules(&ctx->forward, &ctx->inverse, key);
}

/* Everything between two nonlinear steps. */
ALWAYS_INLINE void linear_steps(uint32_t shares[SHARES][WORDS], const schedule *keys,
                                unsigned round)
{
    UNROLL(1)
    for (uint32_t(*words)[WORDS] = shares; words != shares + SHARES; words++) {
        uint32_t a[WORDS];
        UNROLL(12)
        for (unsigned i = 0; i < WORDS; i++)
            a[i] = turn_left((*words)[i], late_count(i));
        if (words == shares)
            add_key(a, keys->key, keys->constants[round]);
        mix(a);
        UNROLL(12)
        for (unsigned i = 0; i < WORDS; i++)
            (*words)[i] = turn_left(a[i], early_count(i));
    }
}

ALWAYS_INLINE void nonlinear_step(uint32_t shares[SHARES][WORDS])
{
    UNROLL(1)
    for (unsigned triple = 0; triple < TRIPLES; triple++) {
        shared_word x[3];
        UNROLL(3)
        for (unsigned i = 0, at = triple; i < 3; i++, at += TRIPLES)
            x[i] = (shared_word){shares[0][at], shares[1][at], shares[2][at]};
        threshold_sbox(x);
        UNROLL(3)
        for (unsigned i = 0, at = triple; i < 3; i++, at += TRIPLES) {
            shares[0][at] = x[i].a;
            shares[1][at] = x[i].b;
            shares[2][at] = x[i].c;
        }
    }
}

NEVER_INLINE void shared_rounds(uint32_t shares[SHARES][WORDS], const schedule *keys)
{
    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    for (unsigned round = 0;; round++) {
        linear_steps(shares, keys, round);
        if (round == ROUNDS)
            break;
        /* Both CPUs read registers that an instruction does not use. A share left in one could so
         * follow an output of the S-box, which is a function of the other two, onto a bus. */
        CLEAR_REGISTERS();
        nonlinear_step(shares);
        MASKED_ROUND_END();
    }
    MASKED_WINDOW_CLOSE();
}

/* One copy of the linear steps serves every round, so the rotations that the first and the last
 * should not have are undone here. */
ALWAYS_INLINE void crypt_batch(context *ctx, const schedule *keys, uint32_t a[WORDS])
{
    uint32_t shares[SHARES][WORDS];
    cipher_rng *rng = ctx->rng;
    UNROLL(12)
    for (unsigned i = 0; i < WORDS; i++) {
        uint32_t word[SHARES];
        share(word, turn_left(a[i], -late_count(i)), rng);
        shares[0][i] = word[0];
        shares[1][i] = word[1];
        shares[2][i] = word[2];
    }
    shared_rounds(shares, keys);
    UNROLL(12)
    for (unsigned i = 0; i < WORDS; i++) {
        uint32_t word[SHARES] = {shares[0][i], shares[1][i], shares[2][i]};
        a[WORDS - 1 - i] = turn_left(unshare(word), -early_count(i));
    }
}

#include "block_loops.h"
