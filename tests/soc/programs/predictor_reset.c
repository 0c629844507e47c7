/* Prints the cycles of one branchy loop after each of several pasts: first as those leave the
 * predictor, then with a reset in between. */
#include <stdio.h>

#include "workspace.h"

#define PASTS 6

__attribute__((noipa)) static void wander(void *seed)
{
    uint32_t state = (uintptr_t)seed;
    for (int i = 0; i < 300; i++) {
        state = state * 69069 + 1;
        if (state >> 31)
            __asm__ volatile("nop");
    }
}

static void do_nothing(void) {}

__attribute__((noipa)) static unsigned count_after(uintptr_t past, void (*between)(void))
{
    wander((void *)past);
    between();
    hal_flush_icache(); /* its loop trains the predictor alike each time */
    return (unsigned)hal_count_cycles(wander, NULL);
}

int main(void)
{
    unsigned counts[2][PASTS];
    count_after(0, do_nothing);
    for (unsigned past = 0; past < PASTS; past++) {
        counts[0][past] = count_after(past, do_nothing);
        counts[1][past] = count_after(past, hal_reset_branch_predictor);
    }
    for (unsigned i = 0; i < 2 * PASTS; i++)
        printf("%u%c", counts[i / PASTS][i % PASTS], i % PASTS == PASTS - 1 ? '\n' : ' ');
    return 0;
}
