/* The forward S-layer of s_layer.h in 20 operations of AVX-512's ternary logic, where the compiler
 * finds 26. Words 5 to 7 are written out in terms of their inputs, and in each 5-bit box the first
 * product goes straight into word 1. Part of slices.h. */
#ifndef FANTOMAS_HOST_TERNARY_S_LAYER_H
#define FANTOMAS_HOST_TERNARY_S_LAYER_H

ALWAYS_INLINE void substitute_by_ternary_logic(vector x[STATE_WORDS])
{
    const vector b0 = TERNARY(x[2], x[0], x[1], P ^ (Q & R) ^ R);
    const vector d0 = TERNARY(x[3], x[0], x[4], P ^ (Q & R));
    const vector c0 = TERNARY(x[1], b0, d0, P ^ Q ^ R);
    const vector a0 = TERNARY(x[0], b0, d0, P ^ (Q & R));
    const vector e0 = x[4] ^ b0;
    const vector b1 = TERNARY(b0, c0, e0, P ^ (Q & R));

    const vector a1 = a0 ^ x[5], c1 = c0 ^ x[7], b2 = b1 ^ a0;
    const vector b3 = TERNARY(b1, a0, x[6], P ^ Q ^ R);
    const vector f = TERNARY(a0, x[6], x[7], P ^ (Q & R));
    const vector g = TERNARY(b2, x[7], x[5], P ^ (Q | R));
    const vector h = TERNARY(c0, x[5], x[6], P ^ (Q & ~R));

    const vector b4 = TERNARY(c1, a1, b3, P ^ (Q | R) ^ R);
    x[3] = TERNARY(d0, a1, e0, P ^ (Q | R));
    x[2] = TERNARY(b3, b4, x[3], P ^ Q ^ R);
    x[0] = TERNARY(a1, b4, x[3], P ^ (Q & R));
    x[4] = e0 ^ b4;
    x[1] = TERNARY(b4, x[2], x[4], P ^ (Q | R)) ^ x[0];
    x[5] = f;
    x[6] = g;
    x[7] = h;
}

#endif
