#include <stdint.h>

#include "io.h"
#include "system.h"

#ifdef MASTER
void invert(uint32_t *out, const uint32_t *key)
{
    static uint32_t words[8] __attribute__((aligned(32)));
    IOWR(words, 0, *key);
    IOWR(INVERTER_BASE, 0, (uintptr_t)words);
    IOWR(INVERTER_BASE, 1, (uintptr_t)(words + 4));
    (void)IORD(INVERTER_BASE, 0);
    *out = IORD(words, 4);
}
#else
void invert(uint32_t *out, const uint32_t *key)
{
    IOWR(BASE, 0, *key);
    IOWR(BASE, 1, 1);
#ifndef WAITS
    while (IORD(BASE, 2) & 1)
        ;
#endif
#ifdef PEEKS
    if (PEEKS)
        IOWR(BASE, 3, 0);
#endif
    *out = IORD(BASE, 0);
}
#endif
