/* Prints Ascon's outputs for every alignment, in place and not, and tries forgeries. */
#include <stdio.h>
#include <string.h>

#include "ascon/ascon.h"

#define NAMED(function, impl, name) ascon_##function##_##impl##_crypto_##name
#define CALL(function, impl, name) NAMED(function, impl, name)

static _Alignas(4) unsigned char counting[64], sealed[64], opened[64];

static void print(const unsigned char *bytes, size_t count)
{
    while (count--) {
        putchar("0123456789abcdef"[*bytes >> 4]);
        putchar("0123456789abcdef"[*bytes++ & 15]);
    }
    putchar(' ');
}

int main(void)
{
    static const unsigned char lengths[] = {0, 1, 7, 8, 15, 16, 17, 32, 41};
    for (unsigned i = 0; i < sizeof counting; i++)
        counting[i] = (unsigned char)(37 * i);
    for (unsigned turn = 0; turn < 2 * sizeof lengths; turn++) {
        const unsigned bytes = lengths[turn / 2], at = turn % 2 * (1 + turn % 3);
        const unsigned ad_bytes = lengths[turn * 5 % sizeof lengths];
        const unsigned char *const in = counting + at, *const key = in + 4, *const nonce = in + 8;
        unsigned char *const c = sealed + at, *const m = turn % 4 < 2 ? opened + at : c;
        unsigned long long clen, mlen;
        printf("%u %u %u ", at, bytes, ad_bytes);
        CALL(hash256, IMPL, hash)(c, in, bytes);
        print(c, 32);
        memcpy(m, in, bytes);
        CALL(aead128, IMPL, aead_encrypt)(c, &clen, m, bytes, in, ad_bytes, NULL, nonce, key);
        print(c, (size_t)clen);
        putchar('\n');

        c[turn * 7 % clen] ^= 0x10;
        memset(opened, 1, sizeof opened);
        if (!CALL(aead128, IMPL, aead_decrypt)(opened, &mlen, NULL, c, clen, in, ad_bytes, nonce,
                                               key) ||
            mlen || (bytes && opened[bytes - 1]))
            return 1;
        c[turn * 7 % clen] ^= 0x10;
        if (CALL(aead128, IMPL, aead_decrypt)(m, &mlen, NULL, c, clen, in, ad_bytes, nonce, key) ||
            mlen != bytes || memcmp(m, in, bytes))
            return 2;
        if (!CALL(aead128, IMPL, aead_decrypt)(m, &mlen, NULL, c, 15, in, ad_bytes, nonce, key))
            return 3;
    }
    return 0;
}
