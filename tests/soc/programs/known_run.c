/* Prints the counter's reading for runs of one-cycle instructions, less the reading for none. */
#include <stdio.h>

#include "workspace.h"

#define RUN(length)                                                  \
    static void run_##length(void *unused)                           \
    {                                                                \
        (void)unused;                                                \
        __asm__ volatile(".rept " #length "\nnop\n.endr");           \
    }

RUN(0)
RUN(1)
RUN(100)
RUN(500)

__attribute__((noipa)) static unsigned count(void (*run)(void *))
{
    return (unsigned)hal_count_cycles(run, NULL);
}

static unsigned count_warm(void (*run)(void *))
{
    count(run);
    return count(run);
}

int main(void)
{
    const unsigned overhead = count_warm(run_0);
    printf("%u ", count_warm(run_1) - overhead);
    printf("%u ", count_warm(run_100) - overhead);
    printf("%u\n", count_warm(run_500) - overhead);
    return 0;
}
