/* Prints the masks that masked-avx2 gives to each multiplication, in two calls of two groups.
 * With an argument, the generator gives zeros. */
#include <stdio.h>

#include "vector/avx2.h"

#include "fantomas/host/vector_masking.h"

static const vector *printed(const vector *masks)
{
    for (unsigned i = 0; i < MASKS_IN_PRODUCT * VECTOR_BYTES / WORD_BYTES; i++)
        printf("%x\n", load_word((const uint8_t *)masks, i));
    return masks;
}

#define multiply_vectors(sum, a, b, either, masks) \
    multiply_vectors(sum, a, b, either, printed(masks))

#include "fantomas/host/masked_avx2.c"

int main(int count, char **arguments)
{
    static const uint8_t seed[RNG_SEED_BYTES] = {1}, key[BLOCK_BYTES], iv[BLOCK_BYTES];
    static uint8_t data[2 * GROUP_BYTES];
    static cipher_ctx ctx;
    cipher_rng rng;
    (void)arguments;
    rng_seed(&rng, seed);
    if (count > 1)
        rng_give_zeros(&rng);
    fantomas_masked_avx2_setup(&ctx, key, NULL, &rng);
    fantomas_masked_avx2_ctr(&ctx, data, data, sizeof data, iv);
    fantomas_masked_avx2_decrypt_blocks(&ctx, data, data, sizeof data / BLOCK_BYTES);
    return 0;
}
