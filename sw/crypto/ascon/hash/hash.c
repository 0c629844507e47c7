/* Ascon-Hash256. See ../ascon.h. */
#include "../sponge.h"
#include "api.h"

NEVER_INLINE void aligned_blocks(ascon_state *stored, const uint8_t *in, const uint8_t *end)
{
    ascon_state state = *stored;
    do {
        state.x[0] = lane_xor(state.x[0], lane_from_words(load_words(in)));
        permute_in_line(&state, ROUNDS);
        in += LANE_BYTES;
    } while (in != end);
    *stored = state;
}

int EXPORTED(hash256, crypto_hash)(unsigned char *out, const unsigned char *in,
                                   unsigned long long inlen)
{
    const lane iv = lane_from_words((lane){{0x00cc0002u, 0x00000801u}}), zero = {{0, 0}};
    const size_t rest = (size_t)inlen % LANE_BYTES, whole = (size_t)inlen - rest;
    ascon_state state;
    initialize(&state, iv, zero, zero, zero, zero);
    if (whole && are_aligned(in, in)) {
        aligned_blocks(&state, in, in + whole);
    } else {
        for (size_t done = 0; done < whole; done += LANE_BYTES) {
            absorb(&state, 1, in + done, LANE_BYTES);
            permute(&state, ROUNDS);
        }
    }
    absorb(&state, 1, in + whole, rest);
    for (size_t done = 0; done < CRYPTO_BYTES; done += LANE_BYTES) {
        permute(&state, ROUNDS);
        store_lane(out + done, state.x[0]);
    }
    erase(&state, sizeof state);
    return 0;
}
