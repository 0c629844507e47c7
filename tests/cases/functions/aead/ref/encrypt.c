/* A toy with the interface of an AEAD, and no security. */
#include "api.h"
#include "crypto_aead.h"
#include "crypto_declassify.h"
#include "crypto_uint32.h"
#include "crypto_verify_8.h"

static crypto_uint32 absorb(crypto_uint32 state, const unsigned char *bytes, unsigned long count)
{
    while (count--)
        state = (state ^ *bytes++) * 16777619u + 1;
    return state;
}

static void crypt(unsigned char *out, const unsigned char *in, unsigned long count,
                  crypto_uint32 state)
{
    for (unsigned long i = 0; i < count; i++) {
        state = state * 69069u + 5;
        out[i] = in[i] ^ (unsigned char)(state >> 24);
    }
}

static crypto_uint32 start(const unsigned char *k, const unsigned char *npub)
{
    return absorb(absorb(0, k, crypto_aead_KEYBYTES), npub, CRYPTO_NPUBBYTES);
}

static void make_tag(unsigned char *tag, crypto_uint32 state)
{
    static const unsigned char zeros[CRYPTO_ABYTES];
    crypt(tag, zeros, CRYPTO_ABYTES, state);
}

int crypto_aead_encrypt(unsigned char *c, unsigned long long *clen, const unsigned char *m,
                        unsigned long long mlen, const unsigned char *ad, unsigned long long adlen,
                        const unsigned char *nsec, const unsigned char *npub,
                        const unsigned char *k)
{
    (void)nsec;
    crypt(c, m, mlen, start(k, npub));
    make_tag(c + mlen, absorb(absorb(start(k, npub), ad, adlen), c, mlen));
    *clen = mlen + CRYPTO_ABYTES;
    return 0;
}

#ifndef ENCRYPT_ONLY
int crypto_aead_decrypt(unsigned char *m, unsigned long long *mlen, unsigned char *nsec,
                        const unsigned char *c, unsigned long long clen, const unsigned char *ad,
                        unsigned long long adlen, const unsigned char *npub,
                        const unsigned char *k)
{
    unsigned char tag[CRYPTO_ABYTES];
    (void)nsec;
    if (clen < CRYPTO_ABYTES)
        return -1;
    *mlen = clen - CRYPTO_ABYTES;
    make_tag(tag, absorb(absorb(start(k, npub), ad, adlen), c, *mlen));
    int differs = crypto_verify_8(tag, c + *mlen);
    crypto_declassify(&differs, sizeof differs);
    if (differs)
        return -1;
    crypt(m, c, *mlen, start(k, npub));
    return 0;
}
#endif
