/* What the vector kernels share: the part of a call that is still to do. Each kernel
 * takes as many blocks from the front as suit it, and leaves the rest to a narrower one. */
#ifndef FANTOMAS_HOST_PENDING_H
#define FANTOMAS_HOST_PENDING_H

typedef vector slice;
#include "slices.h"

typedef enum { ECB_ENCRYPT, ECB_DECRYPT, CBC_DECRYPT, CTR } operation;

typedef struct {
    _Alignas(LANE_BYTES) uint8_t chain[BLOCK_BYTES]; /* the next counter, or the last ciphertext */
    uint8_t *out;
    const uint8_t *in;
    size_t blocks;
    unsigned tail; /* CTR's bytes after the last whole block */
    operation operation;
} pending;

ALWAYS_INLINE size_t blocks_with_tail(const pending *work)
{
    return work->blocks + (work->tail > 0);
}

ALWAYS_INLINE bool is_inverse(const pending *work)
{
    return work->operation == ECB_DECRYPT || work->operation == CBC_DECRYPT;
}

ALWAYS_INLINE void advance(pending *work, size_t blocks)
{
    work->out += blocks * BLOCK_BYTES;
    work->in += blocks * BLOCK_BYTES;
    work->blocks -= blocks;
}

/* modes.h ends a call before the counter's low 32 bits wrap. */
ALWAYS_INLINE uint32_t low_counter(const pending *work)
{
    return load_big_endian(work->chain, PAIRS - 1);
}

/* Stores the whole block, since a load would stall on a narrower store. */
ALWAYS_INLINE void count_up(pending *work, uint32_t blocks)
{
    vector32 counter = (vector32)load_lane(work->chain);
    counter[PAIRS - 1] = __builtin_bswap32(low_counter(work) + blocks);
    store_lane(work->chain, (vector)counter);
}

/* Writes the front blocks from `count` vectors of the cipher's output, and moves on. */
ALWAYS_INLINE void finish_blocks(pending *work, vector x[], unsigned count, vector whitening)
{
    uint8_t *const out = work->out;
    const uint8_t *const in = work->in;
    EACH(i, count)
        x[i] ^= whitening;
    if (work->operation == CTR) {
        EACH(i, count)
            x[i] ^= load_vector(in + i * VECTOR_BYTES);
    } else if (work->operation == CBC_DECRYPT) {
        x[0] ^= load_lanes(work->chain, in);
        EACH(i, count - 1)
            x[i + 1] ^= load_vector(in + (i + 1) * VECTOR_BYTES - BLOCK_BYTES);
        store_lane(work->chain, load_lane(in + count * VECTOR_BYTES - BLOCK_BYTES));
    }
    EACH(i, count)
        store_vector(out + i * VECTOR_BYTES, x[i]);
    advance(work, count * VECTOR_LANES);
}

ALWAYS_INLINE void copy_tail(const pending *work, uint8_t *out, const uint8_t *in)
{
    const size_t start = work->blocks * BLOCK_BYTES;
    for (size_t at = start; at < start + work->tail; at++)
        out[at] = in[at];
}

/* The last blocks and the tail, filled up to `blocks` in a buffer, for a kernel that takes
 * no fewer. There must be a whole block to fill with. */
ALWAYS_INLINE pending padded(const pending *work, uint8_t *buffer, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++) {
        const size_t from = i < work->blocks ? i : 0;
        store_lane(buffer + i * BLOCK_BYTES, load_lane(work->in + from * BLOCK_BYTES));
    }
    copy_tail(work, buffer, work->in);
    pending whole = *work;
    whole.in = whole.out = buffer;
    whole.blocks = blocks;
    return whole;
}

ALWAYS_INLINE void finish_padded(pending *work, const uint8_t *buffer)
{
    for (size_t at = 0; at < work->blocks * BLOCK_BYTES; at += BLOCK_BYTES)
        store_lane(work->out + at, load_lane(buffer + at));
    copy_tail(work, work->out, buffer);
    advance(work, work->blocks);
    work->tail = 0;
}

#endif
