/* Rejection sampling on a side that no call takes, since it lies behind a hash. */
#include <stdint.h>

static const volatile uint8_t sbox[256] = {1, 2, 3};
static volatile uint32_t sample;

static uint32_t hash(const uint8_t *p)
{
    uint32_t h = 1;
    for (int i = 0; i < 24; i++) h = (h ^ h >> 15 ^ p[i]) * 0x2c1b3c6du + p[i & 15];
    return h;
}

/* It rejects one candidate in 256, so it accepts hundreds in a row. */
static __attribute__((noipa)) void draw(uint32_t state)
{
    for (int count = 0; count < 1024;) {
        state = state * 1664525 + 1013904223;
        if (state >> 24 != 7) sample = state, count++;
    }
}

int sound(const uint8_t *k, const uint8_t *p)
{
    if (hash(p) == 0x12345678) draw(p[0]);
    return k[0];
}

int leaks_afterwards(const uint8_t *k, const uint8_t *p)
{
    if (hash(p) != 0x12345678) return k[0];
    draw(p[0]);
    return sbox[k[0]];
}

/* A loop on data that misses its end must be cut short, or what follows it would not be seen. */
int leaks_after_a_runaway(const uint8_t *k, const uint8_t *p)
{
    if (hash(p) != 0x12345678) return k[0];
    for (sample = p[0] | 1; sample; sample -= 2) {}
    return sbox[k[0]];
}
