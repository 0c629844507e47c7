/* A toy, laid out as in PQClean. It draws its key in two requests, and uses the heap. */
#include <stdlib.h>

#include "api.h"
#include "randombytes.h"
#include "rng.h"

int PQCLEAN_TOY_CLEAN_crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    randombytes(sk, 20);
    randombytes(sk + 20, 20);
    mix(pk, sk, sk + 20);
    return 0;
}

int PQCLEAN_TOY_CLEAN_crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    randombytes(ss, 20);
    mix(ct, ss, pk);
    return 0;
}

int PQCLEAN_TOY_CLEAN_crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t *pk = calloc(1000, 1);
    mix(pk, sk, sk + 20);
    mix(ss, ct, pk);
    free(pk);
    return 0;
}
