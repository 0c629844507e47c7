/* A group of blocks as 16 vectors: vector n holds byte n of every block. There are 16 blocks for
 * each lane. Both conversions add `whitening`, a block in every lane, to every block. */
#ifndef FANTOMAS_HOST_BYTE_SLICES_H
#define FANTOMAS_HOST_BYTE_SLICES_H

#include "pending.h"

#define GROUP_BLOCKS VECTOR_BYTES
#define GROUP_BYTES (GROUP_BLOCKS * BLOCK_BYTES)
#define IN_EVERY_BYTE(byte) {[0 ... VECTOR_BYTES - 1] = (uint8_t)(byte)}

/* Only AVX-512 has the registers to keep a group in them. */
#if VECTOR_LANES == 4
#define CONVERSION ALWAYS_INLINE
#else
#define CONVERSION NEVER_INLINE
#endif

#define CONSTANT_SLICES(r) {IN_EVERY_BYTE(ROUND_CONSTANT(r)), IN_EVERY_BYTE(ROUND_CONSTANT(r) >> 8)}

static const _Alignas(vector) uint8_t constant_slices[ROUNDS][2][VECTOR_BYTES] = {
    EACH_ROUND(CONSTANT_SLICES)};

ALWAYS_INLINE void constant_and_s(vector x[STATE_WORDS], unsigned round, unsigned half,
                                  bool inverse)
{
    const vector constant = load_vector(constant_slices[round][half]);
    if (!inverse)
        x[0] ^= constant;
    substitute(x, inverse);
    if (inverse)
        x[0] ^= constant;
}

/* In each lane, byte j of vector i changes places with byte i of vector j. A zip moves one bit of
 * the vector's number into the byte's. Two at a time, among four vectors, fit the registers. */
ALWAYS_INLINE void transpose_group(vector x[BLOCK_BYTES])
{
    EACH(pass, 2)
        EACH(set, 4) {
            const unsigned apart = pass ? 1 : 4;
            vector *const four = x + (pass ? 4 * set : set);
            vector zipped[4];
            EACH(i, 4)
                zipped[i] = zip_bytes(four[i / 2 * apart], four[(i / 2 + 2) * apart], i % 2);
            EACH(i, 4)
                four[i * apart] = zip_bytes(zipped[i / 2], zipped[i / 2 + 2], i % 2);
        }
}

ALWAYS_INLINE vector byte_of(vector block, unsigned n)
{
    static const _Alignas(vector) uint8_t places[][VECTOR_BYTES] = {EACH_BIT(IN_EVERY_BYTE)};
    const void *indices = places;
    OPAQUE(indices); /* a load is cheaper than the broadcast that GCC would make of it */
    return shuffle(block, ((const vector *)indices)[n]);
}

/* Above its lowest byte the counter has at most two values in a group. */
ALWAYS_INLINE void slice_counters(vector x[BLOCK_BYTES], pending *work, vector whitening)
{
#define IN_LANE_0(place) (place) * VECTOR_LANES
#define IN_LANE_1(place) IN_LANE_0(place) + 1
#define IN_LANE_2(place) IN_LANE_0(place) + 2
#define IN_LANE_3(place) IN_LANE_0(place) + 3
    static const uint8_t block_numbers[] = {EACH_BIT(IN_LANE_0), EACH_BIT(IN_LANE_1),
                                            EACH_BIT(IN_LANE_2), EACH_BIT(IN_LANE_3)};
    const uint32_t low = low_counter(work), change = low ^ (low + 256);
    const vector first = every_byte((uint8_t)low), last_bytes = first + load_vector(block_numbers);
    const vector carried = (vector)(last_bytes < first), block = load_lane(work->chain) ^ whitening;
    EACH(n, BLOCK_BYTES)
        x[n] = byte_of(block, n);
    x[15] ^= first ^ last_bytes;
    EACH(n, 3)
        x[14 - n] ^= carried & (uint8_t)(change >> 8 * (n + 1));
    count_up(work, GROUP_BLOCKS);
}

/* The cipher's input for group number `group` from the front. Take the groups in order. */
CONVERSION void slice_group(vector sliced[restrict BLOCK_BYTES], pending *work, unsigned group,
                            vector whitening)
{
    if (work->operation == CTR) {
        slice_counters(sliced, work, whitening);
        return;
    }
    const uint8_t *in = work->in + group * GROUP_BYTES;
    EACH(i, BLOCK_BYTES)
        sliced[i] = load_vector(in + i * VECTOR_BYTES) ^ whitening;
    transpose_group(sliced);
}

/* Writes the front group from the cipher's output, and moves on. */
CONVERSION void finish_group(pending *work, const vector sliced[BLOCK_BYTES], vector whitening)
{
    vector x[BLOCK_BYTES];
    EACH(i, BLOCK_BYTES)
        x[i] = sliced[i];
    transpose_group(x);
    finish_blocks(work, x, BLOCK_BYTES, whitening);
}

#endif
