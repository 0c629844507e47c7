/* What both engines share: ECB and CBC, and the steps of CTR.
 *
 * An engine is a pipeline: the four exchanges that hand it a block bring back the result of the
 * block two before. Each call loads its key, so contexts can take turns; an interrupt handler must
 * not call it. The including file defines
 *
 *   ENGINE            its unit's macro
 *   BLOCKS_UNROLLED   how many blocks a pass of the loop takes
 *   context           as for modes.h
 *
 * and, after the inclusion, begin_message. */
#ifndef FANTOMAS_ENGINE_STREAM_H
#define FANTOMAS_ENGINE_STREAM_H

#define OWN_WIPE
#define OWN_CTR
#define OWN_CBC_ENCRYPT
#define OWN_CBC_DECRYPT

#include "hal.h"
#include "modes/buffers.h"

enum { EXCHANGE = 0, LOAD = 4, KEY_LOW = 8, KEY_HIGH = 9, WIPE = 10, BEGIN = 12 };
enum { ENCRYPT, DECRYPT, CHAIN, COUNT };

#define ON_ALL_WORDS(DO) DO(0); DO(1); DO(2); DO(3)

typedef enum { ECB, CBC_DECRYPT, CTR } stream_kind;

/* The operands of the next four exchanges. */
typedef struct {
    uint32_t input[BLOCK_WORDS], addend[BLOCK_WORDS];
} operands;

/* Gives the engine its key, its first block and its mode. */
static void begin_message(const context *ctx, const uint8_t *first, unsigned mode);

static void wipe(context *ctx)
{
    (void)ctx;
    ENGINE(WIPE, 0, 0);
}

ALWAYS_INLINE void load_block(uint32_t words[BLOCK_WORDS], const uint8_t *block)
{
#define LOAD_WORD(i) words[i] = load_word(block, i)
    ON_ALL_WORDS(LOAD_WORD);
}

ALWAYS_INLINE void give_block(const uint32_t words[BLOCK_WORDS])
{
#define GIVE_WORD(i) ENGINE(LOAD + i, words[i], 0)
    ON_ALL_WORDS(GIVE_WORD);
}

/* Not for COUNT, which only one engine has. */
ALWAYS_INLINE void give_mode(unsigned mode)
{
    if (mode == ENCRYPT)
        ENGINE(BEGIN + ENCRYPT, 0, 0);
    else if (mode == DECRYPT)
        ENGINE(BEGIN + DECRYPT, 0, 0);
    else
        ENGINE(BEGIN + CHAIN, 0, 0);
}

/* Hands over the second block, for which no result comes back. */
ALWAYS_INLINE void hand_over(const operands *next)
{
#define HAND_OVER_WORD(i) ENGINE(EXCHANGE + i, next->input[i], 0)
    ON_ALL_WORDS(HAND_OVER_WORD);
}

ALWAYS_INLINE size_t lead(stream_kind kind)
{
    return kind == CTR ? 1 : 3;
}

/* Finishes the block at `in`, and with `refill` loads the operands that lie lead() blocks on.
 * Loads alternate with stores, which VexRiscv can issue only in every second cycle. */
ALWAYS_INLINE void step(stream_kind kind, operands *next, uint8_t *out, const uint8_t *in,
                        bool refill)
{
    uint32_t result[BLOCK_WORDS], *refilled = kind == CTR ? next->addend : next->input;
#define EXCHANGE_WORD(i) result[i] = ENGINE(EXCHANGE + i, next->input[i], next->addend[i])
    ON_ALL_WORDS(EXCHANGE_WORD);
    UNROLL(4)
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        if (kind == CBC_DECRYPT)
            next->addend[i] = load_word(in, i);
        if (refill)
            refilled[i] = load_word(in + lead(kind) * BLOCK_BYTES, i);
        store_word(out, i, result[i]);
    }
}

ALWAYS_INLINE void stream(stream_kind kind, operands *next, uint8_t *out, const uint8_t *in,
                          size_t blocks)
{
    const size_t refills = blocks - smaller(blocks, lead(kind));
    const uint8_t *const end = in + blocks * BLOCK_BYTES;
    const uint8_t *const refills_end = in + refills * BLOCK_BYTES;
    const uint8_t *const unrolled_end = refills_end - refills % BLOCKS_UNROLLED * BLOCK_BYTES;
    while (in != unrolled_end) {
        UNROLL(BLOCKS_UNROLLED)
        for (size_t at = 0; at < BLOCKS_UNROLLED * BLOCK_BYTES; at += BLOCK_BYTES)
            step(kind, next, out + at, in + at, true);
        in += BLOCKS_UNROLLED * BLOCK_BYTES;
        out += BLOCKS_UNROLLED * BLOCK_BYTES;
    }
    for (; in != refills_end; in += BLOCK_BYTES, out += BLOCK_BYTES)
        step(kind, next, out, in, true);
    do {
        step(kind, next, out, in, false);
        in += BLOCK_BYTES;
        out += BLOCK_BYTES;
    } while (kind != CTR && in != end);
}

/* With the first block given, hands over the second and loads the third. A shorter message
 * repeats its last block, whose result is never asked for. */
ALWAYS_INLINE void fill_pipeline(operands *next, const uint8_t *in, size_t blocks)
{
    load_block(next->input, in + smaller(1, blocks - 1) * BLOCK_BYTES);
    hand_over(next);
    load_block(next->input, in + smaller(2, blocks - 1) * BLOCK_BYTES);
}

/* `first` stands in for the message's first block. */
NEVER_INLINE void stream_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                                const uint8_t *first, unsigned mode)
{
    operands next = {0};
    begin_message(ctx, first, mode);
    fill_pipeline(&next, in, blocks);
    stream(ECB, &next, out, in, blocks);
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    stream_blocks(ctx, out, in, blocks, in, ENCRYPT);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    stream_blocks(ctx, out, in, blocks, in, DECRYPT);
}

static void cbc_encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    block_buffer first;
    xor_block(first, in, iv);
    stream_blocks(ctx, out, in, blocks, first, CHAIN);
}

static void cbc_decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    operands next;
    begin_message(ctx, in, DECRYPT);
    fill_pipeline(&next, in, blocks);
    load_block(next.addend, iv);
    stream(CBC_DECRYPT, &next, out, in, blocks);
}

#endif
