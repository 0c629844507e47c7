/* PRESENT on two blocks at once and SHARES shares. The key schedule runs on shares too. */
#include "cipher.h"
#include "clear_registers.h"
#include "key_schedule.h"
#include "masked_sbox.h"

/* Share by share, since a cache line crosses the bus a word at a time. */
typedef uint32_t round_key[SHARES][ROWS];

typedef struct {
    round_key keys[ROUND_KEYS];
    cipher_rng *rng;
} context;

ALWAYS_INLINE void share_rows(shared_row shared[ROWS], const uint32_t x[ROWS], cipher_rng *rng)
{
    const mask_source source = masks_from(rng);
    uint32_t rest[ROWS], masks[ROWS];
    EACH_ROW(row)
        rest[row] = x[row];
    FOR_SHARES_FROM(s, 1) {
        EACH_ROW(row)
            masks[row] = next_mask(source);
        EACH_ROW(row)
            rest[row] = isw_xor(rest[row], masks[row]);
        EACH_ROW(row)
            shared[row][s] = masks[row];
    }
    EACH_ROW(row)
        shared[row][0] = rest[row];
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

NEVER_INLINE void expand_shared_key(context *ctx, key_register k[SHARES])
{
    MASKED_RESERVE(ctx->rng, ROUNDS * S_BOX_PRODUCTS + ROUND_KEYS * ROWS);
    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    const mask_source masks = masks_from(ctx->rng);
    for (unsigned round = 0;; round++) {
        shared_row x[ROWS];
        UNROLL(1)
        for (unsigned s = 0; s < SHARES; s++) {
            uint32_t rows[ROWS];
            round_key_rows(rows, k[s], round);
            k[s] = rotate_key(k[s], s == 0 ? round + 1 : 0);
            EACH_ROW(row) {
                ctx->keys[round][s][row] = rows[row];
                x[row][s] = nibble_row(k[s], row) & 0x11111111; /* all eight, of which few count */
            }
        }
        refresh_rows(ctx->keys[round], masks);
        if (round == ROUNDS)
            break;
        masked_substitute(x, masks);
        UNROLL(1)
        for (unsigned s = 0; s < SHARES; s++)
            k[s] = with_nibbles(k[s], (uint32_t[ROWS]){x[0][s], x[1][s], x[2][s], x[3][s]});
    }
    MASKED_WINDOW_CLOSE();
}

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    rng_require_seeded(rng);
    ctx->rng = rng;
    const key_register whole = load_key(key);
    const uint32_t words[ROWS] = {(uint32_t)whole.top, (uint32_t)(whole.top >> 32),
                                  (uint32_t)whole.rest, (uint32_t)(whole.rest >> 32)};
    shared_row x[ROWS];
    key_register k[SHARES];
    share_rows(x, words, rng);
    FOR_EACH_SHARE(s) {
        k[s].top = (uint64_t)x[1][s] << 32 | x[0][s];
        k[s].rest = KEY_BITS == 80 ? x[2][s] & LOW_HALF : (uint64_t)x[3][s] << 32 | x[2][s];
    }
    expand_shared_key(ctx, k);
}

/* out = in, XORed with `key` if `add_key` is set. */
ALWAYS_INLINE void move_state(shared_row out[ROWS], const shared_row in[ROWS], const round_key key,
                              bool add_key)
{
    FOR_EACH_SHARE(s) {
        uint32_t added[ROWS];
        EACH_ROW(row)
            added[row] = add_key ? key[s][row] : 0;
        EACH_ROW(row)
            out[row][s] = in[row][s] ^ added[row];
    }
}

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
NEVER_INLINE void encrypt_shares(const context *ctx, shared_row state[ROWS])
{
    shared_row x[ROWS];
    MASKED_RESERVE(ctx->rng, ROUNDS * S_BOX_PRODUCTS);
    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    const mask_source masks = masks_from(ctx->rng);
    move_state(x, state, NULL, false);
    for (const round_key *key = ctx->keys, *last = key + ROUNDS - 1;; key += 2) {
        move_state(x, x, key[0], true);
        if (key == last)
            permute_shares(x, true);
        OPAQUE(key); /* or GCC makes a third copy of the round */
        permute_shares(x, false);
        masked_substitute(x, masks);
        MASKED_ROUND_END();
        move_state(x, x, key[1], true);
        if (key == last)
            break;
        permute_shares(x, true);
        masked_substitute(x, masks);
        MASKED_ROUND_END();
    }
    move_state(state, x, NULL, false);
    MASKED_WINDOW_CLOSE();
}

NEVER_INLINE void decrypt_shares(const context *ctx, shared_row state[ROWS])
{
    shared_row x[ROWS];
    MASKED_RESERVE(ctx->rng, ROUNDS * S_BOX_PRODUCTS);
    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    const mask_source masks = masks_from(ctx->rng);
    move_state(x, state, NULL, false);
    for (const round_key *last = ctx->keys + ROUNDS - 1, *key = last;; key -= 2) {
        OPAQUE(key);
        move_state(x, x, key[1], true);
        masked_substitute_inverse(x, masks);
        permute_shares(x, false);
        if (key == last)
            permute_shares(x, true);
        move_state(x, x, key[0], true);
        MASKED_ROUND_END();
        if (key == ctx->keys)
            break;
        masked_substitute_inverse(x, masks);
        permute_shares(x, true);
        MASKED_ROUND_END();
    }
    move_state(state, x, NULL, false);
    MASKED_WINDOW_CLOSE();
}

#endif

ALWAYS_INLINE void crypt_rows(context *ctx, uint32_t x[ROWS], bool inverse)
{
    shared_row state[ROWS];
    share_rows(state, x, ctx->rng);
    if (inverse)
        decrypt_shares(ctx, state);
    else
        encrypt_shares(ctx, state);
    UNROLL(4)
    for (unsigned row = 0; row < ROWS; row++)
        x[row] = unshare(state[row]);
}

#include "block_loops.h"
