/* The key addition and the S-layer of masked_planes.h, for two shares, with every instruction
 * in assembly. Part of that file. */
#ifndef FANTOMAS_ASM_S_PASS_H
#define FANTOMAS_ASM_S_PASS_H

#include "asm_s_layer.h"

/* The loads part share 0 from share 1. */
ALWAYS_INLINE void asm_key_planes(registers *r, uint32_t *at, unsigned half)
{
    SHARE_BY_SHARE(s) {
        EACH_FEW_WORDS(first) {
            EACH_OF_THE_FEW(i, first)
                ASM_LOAD_SIGNED_BYTE(r->spare[i], *key_byte(in_share(at, s), half, first + i));
            EACH_OF_THE_FEW(i, first)
                ASM_ADD(r->x[first + i][s], r->spare[i]);
        }
    }
}

ALWAYS_INLINE void masked_s_pass(batch state[SHARES], unsigned pairs, bool inverse, cipher_rng *rng)
{
    (void)rng;
    registers all, *const r = &all;
    uint32_t *at = first_plane(state), *end = at + pairs;
    ASM_NOW(end);
    claim_registers(r);
    do {
        ASM_NOW(at);
        EACH_ROW(half, 2) {
            SHARE_BY_SHARE(s)
                EACH_WORD(i)
                    ASM_LOAD(r->x[i][s], SHARED_PLANE(s, i));
            if (!inverse)
                asm_key_planes(r, at, half);
            asm_s_layer(r, inverse);
            if (inverse)
                asm_key_planes(r, at, half);
            SHARE_BY_SHARE(s)
                EACH_WORD(i)
                    ASM_STORE(SHARED_PLANE(s, i), r->x[i][s]);
        }
    } while (++at != end);
    release_registers(r);
}

/* Out of line, so that its frame is gone before the rounds. */
NEVER_INLINE void pass_on_zeros(void (*pass)(batch *, unsigned, cipher_rng *))
{
    batch zeros[SHARES];
    SHARE_BY_SHARE(s) {
        EACH_PAIR(i)
            zeros[s].key[S_BOX_PAIRS * i] = 0;
        EACH_WORD(i)
            EACH_ROW(half, 2)
                zeros[s].planes[COLUMNS * i + S_BOX_PAIRS * half] = 0;
    }
    OPAQUE(pass);
    pass(zeros, 1, NULL);
}

#define warm_up(pass) (NEEDS_ICACHE_WARM_UP ? pass_on_zeros(pass) : (void)0)

#endif
