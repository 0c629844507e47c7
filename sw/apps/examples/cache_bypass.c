/* Times one look-up in a table. Through the data cache, its time tells whether that line was used
 * before, and so leaks a secret index. With address bit 31 set, it always takes the same time. */
#include <stdio.h>

#include "altera_avalon_performance_counter.h"
#include "hal.h"

#define COUNTER ((void *)PERFORMANCE_COUNTER_0_BASE)

static const uint32_t TABLE[64] __attribute__((aligned(32))) = {1, 2, 3};

__attribute__((noinline)) static unsigned time_look_up(const volatile uint32_t *table, int index)
{
    PERF_RESET(COUNTER);
    PERF_START_MEASURING(COUNTER);
    (void)table[index];
    return perf_get_total_time(COUNTER);
}

static void show(const char *name, const uint32_t *table)
{
    hal_flush_dcache();
    time_look_up(TABLE, 0); /* brings in the first line, and the code */
    const unsigned used = time_look_up(table, 0);
    const unsigned unused = time_look_up(table, 32);
    printf("%-8s %2u cycles for a line used before, %2u for another\n", name, used, unused);
}

int main(void)
{
    show("cached", TABLE);
    show("bypassed", hal_uncached(TABLE));
    return 0;
}
