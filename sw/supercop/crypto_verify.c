#include "crypto_verify.h"

#include <stddef.h>
#include <stdint.h>

static int compare(const unsigned char *x, const unsigned char *y, size_t count)
{
    uint32_t difference = 0;
    for (size_t i = 0; i < count; i++)
        difference |= x[i] ^ y[i];
    __asm__("" : "+r"(difference)); /* hides its range, which would invite a branch */
    return (int)((difference - 1) >> 8 & 1) - 1;
}

#define DEFINE(count)                                                                            \
    __attribute__((weak)) int crypto_verify_##count(const unsigned char *x, const unsigned char *y) \
    {                                                                                            \
        return compare(x, y, count);                                                             \
    }

DEFINE(8)
DEFINE(16)
DEFINE(32)
