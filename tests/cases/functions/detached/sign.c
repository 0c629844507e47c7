/* Not a real signature: only the shape of a detached one with a context, shorter than BYTES. Its
 * secret key ends with the public key, and it draws a salt until 4 divides it. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

int randombytes(uint8_t *to, size_t count);

static void tag(uint8_t *to, const uint8_t *m, size_t mlen, const uint8_t *pk, uint8_t salt)
{
    for (size_t i = 0; i < 16; i++)
        to[i] = pk[i] ^ salt;
    for (size_t i = 0; i < mlen; i++)
        to[i % 16] = (uint8_t)(to[i % 16] * 3 + m[i]);
}

int toy_keypair(uint8_t *pk, uint8_t *sk)
{
    randombytes(sk, 16);
    for (size_t i = 0; i < 16; i++)
        sk[16 + i] = pk[i] = sk[i] ^ 0x36;
    return 0;
}

int toy_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen, const uint8_t *ctx,
                  size_t ctxlen, const uint8_t *sk)
{
    do
        randombytes(sig + 16, 1);
    while (sig[16] & 3);
    uint8_t pk[16];
    for (size_t i = 0; i < 16; i++)
        pk[i] = sk[i] ^ 0x36;
    tag(sig, m, mlen, pk, sig[16]);
    *siglen = 17;
    return ctx || ctxlen;
}

int toy_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen, const uint8_t *ctx,
               size_t ctxlen, const uint8_t *pk)
{
    uint8_t wanted[16];
    if (siglen != 17 || ctx || ctxlen)
        return -1;
    tag(wanted, m, mlen, pk, sig[16]);
    return memcmp(wanted, sig, 16) ? -1 : 0;
}
