/* Encrypts one block with masked Fantomas, twice. The masks differ, and the ciphertext does not. */
#include <stdio.h>

#include "rng.h"

CIPHER_DECLARE(fantomas_masked);

static const uint8_t KEY[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static const uint8_t PLAINTEXT[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* For the example only: a real seed is secret, comes from an entropy source, and is used once. */
static const uint8_t SEED[RNG_SEED_BYTES] = "anyone who reads this can remove the masks";

int main(void)
{
    cipher_rng rng;
    cipher_ctx ctx;
    rng_seed(&rng, SEED);
    fantomas_masked_setup(&ctx, KEY, NULL, &rng);
    for (int call = 0; call < 2; call++) {
        uint8_t block[16];
        fantomas_masked_encrypt_blocks(&ctx, block, PLAINTEXT, 1);
        for (size_t i = 0; i < sizeof block; i++)
            printf("%02x", block[i]);
        printf(" with %d shares\n", SHARES);
    }
    fantomas_masked_wipe(&ctx);
    return 0;
}
