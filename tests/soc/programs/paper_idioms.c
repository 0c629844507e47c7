/* The paper's idioms, with Intel's headers alone. Prints a parity, then the cycles of 64 cached
 * and of 64 bypassed look-ups. */
#include <stdio.h>

#include "altera_avalon_performance_counter.h"
#include "system.h"

#ifdef ALT_CPU_DCACHE_BYPASS_MASK
#define BYPASSED(pointer) ((const alt_u16 *)((alt_u32)(pointer) | ALT_CPU_DCACHE_BYPASS_MASK))
#else
#define BYPASSED(pointer) (pointer)
#endif

static const alt_u16 TABLE[16] __attribute__((aligned(32))) = {1, 2, 3, 4, 5, 6, 7, 8, 9};

__attribute__((noipa)) static unsigned look_up(const volatile alt_u16 *table, int section)
{
    unsigned sum = 0;
    PERF_BEGIN(PERFORMANCE_COUNTER_0_BASE, section);
    for (unsigned i = 0; i < 64; i++)
        sum += table[i % 16];
    PERF_END(PERFORMANCE_COUNTER_0_BASE, section);
    return sum;
}

int main(void)
{
    void *const counter = (void *)PERFORMANCE_COUNTER_0_BASE;
    look_up(TABLE, 1);
    PERF_RESET(PERFORMANCE_COUNTER_0_BASE);
    PERF_START_MEASURING(PERFORMANCE_COUNTER_0_BASE);
    const unsigned cached = look_up(TABLE, 1), bypassed = look_up(BYPASSED(TABLE), 2);
    PERF_STOP_MEASURING(PERFORMANCE_COUNTER_0_BASE);
    printf("%08x %u %u\n", ALT_CI_PARITY_0(3, 0x00070003, 0xffffffff),
           (unsigned)perf_get_section_time(counter, 1),
           (unsigned)perf_get_section_time(counter, 2));
    return cached != 4 * 45 || bypassed != cached;
}
