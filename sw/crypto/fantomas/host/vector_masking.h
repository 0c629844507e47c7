/* Random masks and the ISW multiplication of masking.h, on x86's vectors. Include a vector layer
 * first. */
#ifndef FANTOMAS_HOST_VECTOR_MASKING_H
#define FANTOMAS_HOST_VECTOR_MASKING_H

#include "masking.h"

#define MASKS_IN_PRODUCT (SHARES * (SHARES - 1) / 2)

#if RNG == RNG_FAST
/* Each 32 bits of a vector have a generator of their own, which the caller's seeds in every call. */
typedef struct {
    vector32 state[RNG_STATE_WORDS];
} vector_rng;

ALWAYS_INLINE void start_masks(vector_rng *source, cipher_rng *rng)
{
    cipher_rng in_registers = *rng;
    for (unsigned i = 0; i < sizeof source->state / WORD_BYTES; i++)
        store_word((uint8_t *)source->state, i, rng_word(&in_registers));
    *rng = in_registers;
}

ALWAYS_INLINE void draw_masks(vector masks[], unsigned count, vector_rng *source)
{
    vector_rng in_registers = *source;
    UNROLL(11)
    for (unsigned i = 0; i < count; i++)
        masks[i] = (vector)XOSHIRO_NEXT(vector32, in_registers.state);
    *source = in_registers;
}
#else
/* A cryptographic generator gives every word itself. */
typedef cipher_rng *vector_rng;

ALWAYS_INLINE void start_masks(vector_rng *source, cipher_rng *rng)
{
    *source = rng;
}

ALWAYS_INLINE void draw_masks(vector masks[], unsigned count, vector_rng *source)
{
    for (unsigned i = 0; i < count * (VECTOR_BYTES / WORD_BYTES); i++)
        store_word((uint8_t *)masks, i, rng_word(*source));
}
#endif

/* The test of the order of XORs defines it away, as its control. */
#ifndef VECTOR_BARRIER
#define VECTOR_BARRIER(variable) __asm__("" : "+x"(variable))
#endif

/* a ^ b, which the compiler can neither regroup with a later XOR nor cancel against one. */
ALWAYS_INLINE vector ordered_vector_xor(vector a, vector b)
{
    vector sum = a ^ b;
    VECTOR_BARRIER(sum);
    return sum;
}

/* sum ^= a & b, or with `either` sum ^= a | b, where only the products within a share differ.
 * It uses up MASKS_IN_PRODUCT masks. The sum must be another array than either operand. */
GADGET void multiply_vectors(vector sum[SHARES], const vector a[SHARES], const vector b[SHARES],
                             bool either, const vector *masks)
{
    FOR_EACH_SHARE(i)
        sum[i] = ordered_vector_xor(sum[i], either ? a[i] | b[i] : a[i] & b[i]);
    FOR_EACH_SHARE(i) {
        FOR_SHARES_FROM(j, i + 1) {
            const vector mask = *masks++, first = ordered_vector_xor(mask, a[i] & b[j]);
            sum[i] = ordered_vector_xor(sum[i], mask);
            sum[j] = ordered_vector_xor(sum[j], ordered_vector_xor(first, a[j] & b[i]));
        }
    }
}

#endif
