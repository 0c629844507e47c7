#include "crypto_declassify.h"

/* `leak timing` sees the calls to this symbol, so it stays out of line even under -flto. */
__attribute__((weak, noinline)) void crypto_declassify(void *start, unsigned long long bytes)
{
    __asm__ volatile("" : : "r"(start), "r"(bytes) : "memory");
}
