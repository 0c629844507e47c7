/* Whole blocks in the masked engine, on two shares. Constant time.
 *
 * The unit shares each block as it arrives and recombines each result as it leaves, with masks from
 * a generator of its own. Each call seeds that generator afresh. */
#define IMPL_NAME fantomas_masked_engine
#define BLOCK_BYTES 16
#define BATCH_BLOCKS 1
#define ENGINE ALT_CI_MASKED_ENGINE_0
#define BLOCKS_UNROLLED 1

#include "clear_registers.h"
#include "masking.h"
#include "modes/buffers.h"

_Static_assert(SHARES == 2, "the unit has two shares");

enum { WAIT = 11, KEY_1_LOW = 16, KEY_1_HIGH = 17, SEED = 24 };

typedef struct {
    uint32_t key[SHARES][BLOCK_WORDS];
    cipher_rng *rng;
} context;

#include "fantomas/engine/engine_stream.h"

/* Keeps the code on either side of it from being in the CPU's pipeline together. */
#define DRAIN_PIPELINE() __asm__ volatile(".rept 4\n\tnop\n\t.endr" : : : "memory")

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    rng_require_seeded(rng);
    ctx->rng = rng;
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        uint32_t shares[SHARES];
        share(shares, load_little_endian(key, i), rng);
        FOR_EACH_SHARE(s)
            ctx->key[s][i] = shares[s];
    }
}

/* The seed is all 288 bits of the generator's state, so it needs no steps to spread. */
ALWAYS_INLINE void give_seed(cipher_rng *rng)
{
#define GIVE_TWO_WORDS(i) ENGINE(SEED + i, rng_word(rng), rng_word(rng))
    ON_ALL_WORDS(GIVE_TWO_WORDS);
    ENGINE(SEED + 4, rng_word(rng), 0);
}

/* In this order, no bus or operand takes one share of a word right after the other. */
ALWAYS_INLINE void give_key(const context *ctx)
{
    uint32_t key[SHARES][BLOCK_WORDS];
    FOR_EACH_SHARE(s)
        load_block(key[s], (const uint8_t *)ctx->key[s]);
    ENGINE(KEY_LOW, key[0][0], key[0][1]);
    ENGINE(KEY_HIGH, key[0][2], key[0][3]);
    ENGINE(KEY_1_LOW, key[1][0], key[1][1]);
    ENGINE(KEY_1_HIGH, key[1][2], key[1][3]);
}

/* The first block runs while the CPU waits, so that a leakage test sees all its rounds apart from
 * any unshared input or output. Later blocks overlap with the CPU's loads and stores. */
NEVER_INLINE void begin_message(const context *ctx, const uint8_t *first, unsigned mode)
{
    uint32_t block[BLOCK_WORDS];
    give_seed(ctx->rng);
    load_block(block, first);
    give_block(block);
    give_key(ctx);
    give_mode(mode);

    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    DRAIN_PIPELINE();
    ENGINE(EXCHANGE, 0, 0);
    ENGINE(WAIT, 0, 0);
    DRAIN_PIPELINE();
    MASKED_ROUND_END();
    MASKED_WINDOW_CLOSE();
}

/* The CPU has time to spare, so it does the counting. */
static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    const size_t low_word = BLOCK_WORDS - 1;
    operands next;
    begin_message(ctx, iv, ENCRYPT);
    uint32_t count = load_big_endian(iv, low_word);
    load_block(next.input, iv);
    next.input[low_word] = reverse_bytes(++count);
    hand_over(&next);
    for (; blocks > 0; blocks--, in += BLOCK_BYTES, out += BLOCK_BYTES) {
        next.input[low_word] = reverse_bytes(++count);
        load_block(next.addend, in);
        step(CTR, &next, out, in, false);
    }
}

#include "modes.h"
