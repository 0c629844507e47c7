/* PRESENT on two blocks at once and SHARES shares. The key schedule runs on shares too. */
#define DRAWS_MASKS_AHEAD

#include "cipher.h"
#include "clear_registers.h"
#include "hal.h"

/* The round keys take 512 bytes for each share. */
#if defined RANDOM_SOURCE_0_BASE && (SHARES == 3 || SHARES == 4) && \
    512 * SHARES > ALT_CPU_DCACHE_SIZE / 2
#define CROWDS_THE_CACHE
#endif

#include "key_schedule.h"
#include "masked_sbox.h"

/* Share by share, since a cache line crosses the bus a word at a time. */
typedef uint32_t round_key[SHARES][ROWS];

/* Likewise, unless there are so many shares that the rounds work on it in place. */
#if SHARES > MOST_UNROLLED_SHARES
typedef shared_row stored_state[ROWS];
#define STORED(state, row, s) (state)[row][s]
#else
typedef round_key stored_state;
#define STORED(state, row, s) (state)[s][row]
#endif

typedef struct {
    PADDED(round_key keys[ROUND_KEYS];)
    cipher_rng *rng;
} context;

ALWAYS_INLINE void share_rows(stored_state shared, const uint32_t x[ROWS], cipher_rng *rng)
{
    MASK_SUPPLY(supply, rng, ROWS * (SHARES - 1));
    const mask_source source = masks_from(supply);
    uint32_t rest[ROWS], masks[ROWS];
    EACH_ROW(row)
        rest[row] = x[row];
    FOR_SHARES_FROM(s, 1) {
        EACH_ROW(row)
            masks[row] = next_mask(source);
        EACH_ROW(row)
            rest[row] = isw_xor(rest[row], masks[row]);
        EACH_ROW(row)
            STORED(shared, row, s) = masks[row];
    }
    EACH_ROW(row)
        STORED(shared, row, 0) = rest[row];
}

/* One round key is a rotation of the last, and its two lanes are equal, so each gets new masks. */
ALWAYS_INLINE void refresh_rows(round_key key, mask_source masks)
{
    UNROLL(1)
    for (unsigned row = 0; row < ROWS; row++)
        FOR_SHARES_FROM(s, 1) {
            const uint32_t mask = next_mask(masks);
            key[0][row] = isw_xor(key[0][row], mask);
            key[s][row] = isw_xor(key[s][row], mask);
        }
}

INLINED_STEP void next_round_key(round_key key, key_register k[SHARES], unsigned round,
                                 mask_source masks)
{
    MASKED_STEP_OPEN();
    shared_row x[ROWS];
    UNROLL(1)
    for (unsigned s = 0; s < SHARES; s++) {
        uint32_t rows[ROWS];
        round_key_rows(rows, k[s], round);
        k[s] = rotate_key(k[s], s == 0 ? round + 1 : 0);
        EACH_ROW(row) {
            key[s][row] = rows[row];
            x[row][s] = nibble_row(k[s], row) & 0x11111111; /* all eight, of which few count */
        }
    }
    refresh_rows(key, masks);
    if (round != ROUNDS) {
        masked_substitute(x, masks);
        UNROLL(1)
        for (unsigned s = 0; s < SHARES; s++)
            k[s] = with_nibbles(k[s], (uint32_t[ROWS]){x[0][s], x[1][s], x[2][s], x[3][s]});
    }
    MASKED_STEP_CLOSE();
}

NEVER_INLINE void expand_shared_key(context *ctx, key_register k[SHARES])
{
    MASKED_KERNEL_OPEN();
    for (unsigned round = 0; round < ROUND_KEYS; round++) {
        MASK_SUPPLY(supply, ctx->rng, S_BOX_MASKS + ROWS * (SHARES - 1));
        next_round_key(ctx->keys[round], k, round, masks_from(supply));
    }
    MASKED_KERNEL_CLOSE();
}

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    rng_require_seeded(rng);
    ctx->rng = rng;
    CLEAR_PADDING(ctx);
    if (SHARES == 1) {
        key_register k = load_key(key);
        for (unsigned round = 0; round < ROUNDS; k = next_key(k, ++round))
            round_key_rows(ctx->keys[round][0], k, round);
        round_key_rows(ctx->keys[ROUNDS][0], k, ROUNDS);
        return;
    }
    const key_register whole = load_key(key);
    const uint32_t words[ROWS] = {(uint32_t)whole.top, (uint32_t)(whole.top >> 32),
                                  (uint32_t)whole.rest, (uint32_t)(whole.rest >> 32)};
    stored_state x;
    key_register k[SHARES];
    share_rows(x, words, rng);
    FOR_EACH_SHARE(s) {
        k[s].top = (uint64_t)STORED(x, 1, s) << 32 | STORED(x, 0, s);
        k[s].rest = KEY_BITS == 80 ? STORED(x, 2, s) & LOW_HALF
                                   : (uint64_t)STORED(x, 3, s) << 32 | STORED(x, 2, s);
    }
    expand_shared_key(ctx, k);
}

ALWAYS_INLINE void add_key(shared_row x[ROWS], const round_key key)
{
    FOR_EACH_SHARE(s) {
        uint32_t added[ROWS];
        EACH_ROW(row)
            added[row] = key[s][row];
        EACH_ROW(row)
            x[row][s] ^= added[row];
    }
}

#define EACH_SHARED_ROW(row, s) FOR_EACH_SHARE(s) EACH_ROW(row)

#if SHARES > MOST_UNROLLED_SHARES
#include "many_shares_rounds.h"
#else

ALWAYS_INLINE void permute_shares(shared_row x[ROWS], bool by_p1)
{
    FOR_EACH_SHARE(s) {
        uint32_t rows[ROWS] = {x[0][s], x[1][s], x[2][s], x[3][s]};
        if (by_p1)
            permute_p1(rows);
        else
            permute_p0(rows);
        UNROLL(4)
        for (unsigned row = 0; row < ROWS; row++)
            x[row][s] = rows[row];
    }
}

/* The last round needs both permutations, and borrows the code of the even ones. */
NEVER_INLINE void encrypt_shares(const context *ctx, stored_state state, mask_supply *supply)
{
    shared_row x[ROWS];
    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    const mask_source masks = masks_from(supply);
    EACH_SHARED_ROW(row, s)
        x[row][s] = state[s][row];
    for (const round_key *key = ctx->keys, *last = key + ROUNDS - 1;; key += 2) {
        add_key(x, key[0]);
        if (key == last)
            permute_shares(x, true);
        OPAQUE(key); /* or GCC makes a third copy of the round */
        permute_shares(x, false);
        masked_substitute(x, masks);
        MASKED_ROUND_END();
        add_key(x, key[1]);
        if (key == last)
            break;
        permute_shares(x, true);
        masked_substitute(x, masks);
        MASKED_ROUND_END();
    }
    EACH_SHARED_ROW(row, s)
        state[s][row] = x[row][s];
    MASKED_WINDOW_CLOSE();
}

NEVER_INLINE void decrypt_shares(const context *ctx, stored_state state, mask_supply *supply)
{
    shared_row x[ROWS];
    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    const mask_source masks = masks_from(supply);
    EACH_SHARED_ROW(row, s)
        x[row][s] = state[s][row];
    for (const round_key *last = ctx->keys + ROUNDS - 1, *key = last;; key -= 2) {
        OPAQUE(key);
        add_key(x, key[1]);
        masked_substitute_inverse(x, masks);
        permute_shares(x, false);
        if (key == last)
            permute_shares(x, true);
        add_key(x, key[0]);
        MASKED_ROUND_END();
        if (key == ctx->keys)
            break;
        masked_substitute_inverse(x, masks);
        permute_shares(x, true);
        MASKED_ROUND_END();
    }
    EACH_SHARED_ROW(row, s)
        state[s][row] = x[row][s];
    MASKED_WINDOW_CLOSE();
}

#endif

/* In a crowded cache, a miss would bring the unshared rows that the caller keeps in its frame and
 * its registers. So the state has a frame of its own, and the rounds save only zeros. */
#ifdef CROWDS_THE_CACHE
#define ROWS_FUNCTION NEVER_INLINE
#define FORGET_ROWS CLEAR_REGISTERS
#else
#define ROWS_FUNCTION ALWAYS_INLINE
#define FORGET_ROWS() ((void)0)
#endif

ROWS_FUNCTION void crypt_rows(context *ctx, uint32_t x[ROWS], bool inverse)
{
    ON_OWN_LINES(stored_state, state);
    share_rows(*state, x, ctx->rng);
    MASK_SUPPLY(supply, ctx->rng, ROUNDS * S_BOX_MASKS);
    FORGET_ROWS();
    (inverse ? decrypt_shares : encrypt_shares)(ctx, *state, supply);
    EACH_ROW(row) {
        x[row] = STORED(*state, row, 0);
        FOR_SHARES_FROM(s, 1)
            x[row] = ordered_xor(x[row], STORED(*state, row, s));
    }
}

#include "block_loops.h"
