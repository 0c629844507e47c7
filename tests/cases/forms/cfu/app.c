#include <stdio.h>

#include "altera_avalon_performance_counter.h"
#include "cfu.h"

static __attribute__((noinline)) unsigned cycles(void (*work)(void))
{
    PERF_RESET(PERFORMANCE_COUNTER_0_BASE);
    PERF_START_MEASURING(PERFORMANCE_COUNTER_0_BASE);
    work();
    PERF_STOP_MEASURING(PERFORMANCE_COUNTER_0_BASE);
    return perf_get_total_time((void *)PERFORMANCE_COUNTER_0_BASE);
}

/* A function ID that answers a cycle later, each time followed by another instruction. */
#define EIGHT(work) work work work work work work work work
static void with_cfu(void) { EIGHT(cfu_op1(0, 0, 0); __asm__ volatile("nop");) }
static void without(void) { EIGHT(__asm__ volatile("nop; nop");) }

int main(void)
{
    cfu_op0(0, 6, 3);
    cfu_op1(0, 1, 0);
    const unsigned id = cfu_op2(FUNCT7, 0, 0);
#ifdef ALT_CI_NIBSWAP_0_N
    printf("%x ", ALT_CI_NIBSWAP_0(cfu_op1(0, 0, 0)) + (unsigned)cfu_op2(0, 0, 0));
#endif
    printf("%u %u ", (unsigned)cfu_op1(0, 10, 0), id);
    cycles(with_cfu), cycles(without);
    printf("%u\n", cycles(with_cfu) - cycles(without));
    return 0;
}
