#include <stdio.h>

#include "system.h"

int main(void)
{
    volatile unsigned hidden = 5;
    const unsigned five = hidden;
    /* Nothing lies between these, so VexRiscv would issue them in consecutive cycles. */
    ALT_CI_SUMMER_0(0, 0);
    ALT_CI_SUMMER_0(1, five);
    ALT_CI_SUMMER_0(1, five);
    const int sum = ALT_CI_SUMMER_0(2, 0);
    const int first = ALT_CI_TICKER_0();
    const unsigned piped = ALT_CI_PIPE_0(1, 3);
    printf("%d %d %d %u ", sum, first, ALT_CI_TICKER_0(), piped);
    printf("%x %x\n", ALT_CI_EITHER_0(0, 0x12345, 0), ALT_CI_EITHER_0(1, 0, 0x670));
    return 0;
}
