/* Authenticated encryption, as SUPERCOP and NIST's lightweight competition declare it. */
#ifndef CRYPTO_AEAD_H
#define CRYPTO_AEAD_H

/* Writes the ciphertext and then the tag to `c`. Returns 0. */
int crypto_aead_encrypt(unsigned char *c, unsigned long long *clen, const unsigned char *m,
                        unsigned long long mlen, const unsigned char *ad, unsigned long long adlen,
                        const unsigned char *nsec, const unsigned char *npub,
                        const unsigned char *k);

/* Returns 0, or -1 for a forgery. */
int crypto_aead_decrypt(unsigned char *m, unsigned long long *mlen, unsigned char *nsec,
                        const unsigned char *c, unsigned long long clen, const unsigned char *ad,
                        unsigned long long adlen, const unsigned char *npub,
                        const unsigned char *k);

#endif
