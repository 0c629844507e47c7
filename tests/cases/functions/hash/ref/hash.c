/* Adler-32, with the interface of a hash. */
#include "api.h"
#include "crypto_hash.h"

int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long inlen)
{
    unsigned low = 1, high = 0;
    while (inlen--) {
        low = (low + *in++) % 65521;
        high = (high + low) % 65521;
    }
    for (unsigned i = 0; i < CRYPTO_BYTES; i++)
        out[i] = (unsigned char)((high << 16 | low) >> (24 - 8 * i));
    return 0;
}
