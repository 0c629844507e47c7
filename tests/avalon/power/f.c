#include <stdint.h>

#include "clear_registers.h"
#include "io.h"
#include "masking.h"
#include "system.h"

static inline void give(const uint32_t *shares)
{
    IOWR(BASE, 0, shares[0]);
    IOWR(BASE, 1, shares[1]);
}

void f(uint32_t *out, const uint32_t *key)
{
    CLEAR_REGISTERS();
#ifdef OUTSIDE
    give(key);
#endif
    MASKED_WINDOW_OPEN();
#ifdef OUTSIDE
    *(volatile uint32_t *)out = *(const volatile uint32_t *)key;
#else
    give(key);
#endif
    MASKED_WINDOW_CLOSE();
    for (int i = 0; i < 8; i++)
        (void)IORD(BASE, 3);
    out[0] = IORD(BASE, 0);
    out[1] = IORD(BASE, 1);
}
