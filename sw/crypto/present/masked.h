/* PRESENT on two blocks at once and SHARES shares. The round keys are shared as they are made;
 * the key schedule itself runs unmasked, once. */
#include "cipher.h"
#include "clear_registers.h"
#include "key_schedule.h"
#include "masked_sbox.h"

typedef shared_row round_key[ROWS];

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

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    rng_require_seeded(rng);
    ctx->rng = rng;
    key_register k = load_key(key);
    for (unsigned round = 0; round < ROUND_KEYS; round++) {
        uint32_t rows[ROWS];
        round_key_rows(rows, k, round);
        share_rows(ctx->keys[round], rows, rng);
        k = next_key(k, round + 1);
    }
}

/* out = in, XORed with `key` if `add_key` is set. */
ALWAYS_INLINE void move_state(shared_row out[ROWS], const shared_row in[ROWS],
                              const shared_row key[ROWS], bool add_key)
{
    FOR_EACH_SHARE(s) {
        uint32_t added[ROWS];
        EACH_ROW(row)
            added[row] = add_key ? key[row][s] : 0;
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
