#include "rng.h"

void mix(uint8_t *out, const uint8_t *a, const uint8_t *b)
{
    for (int i = 0; i < 20; i++)
        out[i] = a[i] ^ b[i];
}
