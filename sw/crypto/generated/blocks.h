/* Between blocks of bytes and the shared registers of run_circuit.
 * A column is four bytes of a block, as one number. It has a slice for LANES registers. */
#ifndef GENERATED_BLOCKS_H
#define GENERATED_BLOCKS_H

#define COLUMNS(bytes) (((bytes) + 3) / 4)
#define SLICE_ONES (ALL_ONES >> (32 - SLICE_BITS))

/* The key's columns, then the tweak's. */
typedef struct {
    shared_word columns[COLUMNS(KEY_BYTES) + COLUMNS(TWEAK_BYTES) + !(KEY_BYTES + TWEAK_BYTES)];
    cipher_rng *rng;
} context;

/* Where the nth of a column's `count` bytes or slices lies, counting from its low end. */
#define POSITION(n, count) (HIGH_BYTE_FIRST ? (count) - 1 - (n) : (n))

ALWAYS_INLINE uint32_t load_column(const uint8_t *bytes, int size, int column)
{
    uint32_t value = 0;
    UNROLL(4)
    for (int n = 0; n < 4; n++)
        if (n < size % 4 || column < size / 4)
            value |= (uint32_t)bytes[4 * column + n] << 8 * POSITION(n, 4);
    return value;
}

#if defined BLOCKS_ARE_ALIGNED && BLOCK_BYTES % 4 == 0 && !HIGH_BYTE_FIRST
#define load_block_column load_word
#define store_block_column store_word
#else
#define load_block_column(block, column) load_column(block, BLOCK_BYTES, column)

ALWAYS_INLINE void store_block_column(uint8_t *block, int column, uint32_t value)
{
    UNROLL(4)
    for (int n = 0; n < 4; n++)
        if (n < BLOCK_BYTES % 4 || column < BLOCK_BYTES / 4)
            block[4 * column + n] = (uint8_t)(value >> 8 * POSITION(n, 4));
}
#endif

/* Slice k of row n changes places with slice n of row k. */
static void transpose_slices(uint32_t rows[LANES])
{
    uint32_t low_parts = 0xffffu;
    UNROLL(5)
    for (int apart = LANES / 2; apart > 0; apart /= 2) {
        const int bits = apart * SLICE_BITS;
        for (uint32_t *group = rows; group != rows + LANES; group += 2 * apart) {
            UNROLL(2)
            for (int n = 0; n < apart; n++) {
                const uint32_t change = (group[n] >> bits ^ group[n + apart]) & low_parts;
                group[n + apart] ^= change;
                group[n] ^= change << bits;
            }
        }
        low_parts ^= low_parts << bits / 2;
    }
}

ALWAYS_INLINE void put_shares(uint32_t *to, const shared_word shares, uint32_t blind)
{
    FOR_EACH_SHARE(i)
        SET_SHARE(to, i, shares[i]);
}

/* Out of line, so that no unshared word is left in a register of run_circuit's caller. */
NEVER_INLINE void share_batch(uint32_t *work, const uint8_t *in, int blocks, cipher_rng *rng)
{
    for (int column = 0; column < COLUMNS(BLOCK_BYTES); column++) {
        uint32_t rows[LANES];
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = load_block_column(in + (lane < blocks ? lane : 0) * BLOCK_BYTES, column);
        transpose_slices(rows);
        for (int n = 0; n < LANES && column * LANES + n < BLOCK_REGISTERS; n++) {
            shared_word shares;
            share(shares, rows[POSITION(n, LANES)], rng);
            put_shares(SLOT(work, column * LANES + n), shares, BLIND(work));
        }
    }
}

NEVER_INLINE void recombine_batch(uint8_t *out, uint32_t *work, int blocks)
{
    const uint32_t blind = BLIND(work);
    for (int column = 0; column < COLUMNS(BLOCK_BYTES); column++) {
        uint32_t rows[LANES];
        for (int n = 0; n < LANES; n++) {
            const int index = column * LANES + n;
            rows[POSITION(n, LANES)] =
                index < BLOCK_REGISTERS ? unshare(OPERAND(SLOT(work, index))) : 0;
        }
        transpose_slices(rows);
        for (int lane = 0; lane < LANES && (lane == 0 || lane < blocks); lane++)
            store_block_column(out + lane * BLOCK_BYTES, column, rows[lane]);
    }
}

ALWAYS_INLINE void share_key(context *ctx, const uint8_t *key, const uint8_t *tweak,
                             cipher_rng *rng)
{
    shared_word *next = ctx->columns;
    ctx->rng = rng;
    for (int column = 0; column < COLUMNS(KEY_BYTES); column++)
        share(*next++, load_column(key, KEY_BYTES, column), rng);
    for (int column = 0; column < COLUMNS(TWEAK_BYTES); column++)
        share(*next++, load_column(tweak, TWEAK_BYTES, column), rng);
}

/* The refresh gives every lane of every batch a sharing of its own, as the verifier assumes. */
NEVER_INLINE void spread_key(uint32_t *slots, uint32_t blind, shared_word *columns, int count,
                             cipher_rng *rng)
{
    for (int index = 0; index < count; index++) {
        const unsigned shift = POSITION((unsigned)index % LANES, LANES) * SLICE_BITS;
        const uint32_t *column = columns[(unsigned)index / LANES];
        shared_word shares;
        FOR_EACH_SHARE(i)
            shares[i] = (column[i] >> shift & SLICE_ONES) * (ALL_ONES / SLICE_ONES);
        WITH_MASKS(1, masked_refresh(shares, masks));
        put_shares(SLOT(slots, index), shares, blind);
    }
}

static void run_batches(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    uint32_t work[WORK_WORDS];
    CLEAR_SLOTS(work);
    while (blocks > 0) {
        const int count = blocks < LANES ? (int)blocks : LANES;
        NEW_BLIND(work, ctx->rng);
        share_batch(work, in, count, ctx->rng);
        if (KEY_REGISTERS)
            spread_key(SLOT(work, BLOCK_REGISTERS), BLIND(work), ctx->columns, KEY_REGISTERS,
                       ctx->rng);
        if (TWEAK_REGISTERS)
            spread_key(SLOT(work, BLOCK_REGISTERS + KEY_REGISTERS), BLIND(work),
                       ctx->columns + COLUMNS(KEY_BYTES), TWEAK_REGISTERS, ctx->rng);
        run_circuit(work, ctx->rng);
        recombine_batch(out, work, count);
        in += count * BLOCK_BYTES;
        out += count * BLOCK_BYTES;
        blocks -= (size_t)count;
    }
}

#endif
