#include <stdint.h>

#define PQCLEAN_TOY_CLEAN_CRYPTO_SECRETKEYBYTES (2 * 20)
#define PQCLEAN_TOY_CLEAN_CRYPTO_PUBLICKEYBYTES 20
#define PQCLEAN_TOY_CLEAN_CRYPTO_CIPHERTEXTBYTES 20
#define PQCLEAN_TOY_CLEAN_CRYPTO_BYTES 20

int PQCLEAN_TOY_CLEAN_crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int PQCLEAN_TOY_CLEAN_crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int PQCLEAN_TOY_CLEAN_crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
