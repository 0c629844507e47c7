/* Ascon-AEAD128 and Ascon-Hash256 (NIST SP 800-232), with SUPERCOP's interfaces. Constant time.
 *
 * Keys, nonces and tags have 16 bytes, and digests 32. Never use a nonce twice with one key.
 * Encryption appends the tag. Decryption gives -1 for a forgery, and zeros in place of the message.
 * The output may be the input itself. Buffers may lie anywhere; word-aligned ones are faster. */
#ifndef ASCON_H
#define ASCON_H

#define ASCON_DECLARE(impl)                                                                      \
    int ascon_aead128_##impl##_crypto_aead_encrypt(                                             \
        unsigned char *c, unsigned long long *clen, const unsigned char *m,                      \
        unsigned long long mlen, const unsigned char *ad, unsigned long long adlen,              \
        const unsigned char *nsec, const unsigned char *npub, const unsigned char *k);           \
    int ascon_aead128_##impl##_crypto_aead_decrypt(                                             \
        unsigned char *m, unsigned long long *mlen, unsigned char *nsec, const unsigned char *c, \
        unsigned long long clen, const unsigned char *ad, unsigned long long adlen,              \
        const unsigned char *npub, const unsigned char *k);                                      \
    int ascon_hash256_##impl##_crypto_hash(unsigned char *out, const unsigned char *in,          \
                                           unsigned long long inlen)

ASCON_DECLARE(plain);
ASCON_DECLARE(sigma); /* needs the `sigma` unit */
ASCON_DECLARE(zbkb);  /* needs --isa rv32im_zbkb */

#endif
