/* Uses each component of lab.qsys, and prints what it sees. */
#include <stdio.h>

#include "altera_avalon_performance_counter.h"
#include "altera_avalon_pio_regs.h"
#include "altera_avalon_timer.h"
#include "sys/alt_irq.h"
#include "system.h"

static volatile int served;

static void serve(void *line)
{
    alt_ic_irq_disable(0, (alt_u32)line);
    served = 1;
}

static void wait_for(alt_u32 line)
{
    served = 0;
    alt_ic_isr_register(0, line, serve, (void *)line, NULL);
    while (!served)
        ;
}

static void use_pios(void)
{
    *(volatile int *)0x80002020 = 0x1f0; /* by its address, past any cache */
    IOWR_ALTERA_AVALON_PIO_SET_BITS(LEDS_BASE, 3);
    IOWR_ALTERA_AVALON_PIO_CLEAR_BITS(LEDS_BASE, 0x11);
    printf("leds %x of %d\n", IORD_ALTERA_AVALON_PIO_DATA(LEDS_BASE), LEDS_DATA_WIDTH);

    IOWR_ALTERA_AVALON_PIO_IRQ_MASK(KEYS_BASE, 4);
    wait_for(KEYS_IRQ);
    const int edges = IORD_ALTERA_AVALON_PIO_EDGE_CAP(KEYS_BASE);
    IOWR_ALTERA_AVALON_PIO_EDGE_CAP(KEYS_BASE, 4);
    printf("keys %x, edges %x then %x\n", IORD_ALTERA_AVALON_PIO_DATA(KEYS_BASE), edges,
           IORD_ALTERA_AVALON_PIO_EDGE_CAP(KEYS_BASE));

    IOWR_ALTERA_AVALON_PIO_DATA(GPIO_BASE, 0x1234);
    IOWR_ALTERA_AVALON_PIO_DIRECTION(GPIO_BASE, 0xff);
    IOWR_ALTERA_AVALON_PIO_IRQ_MASK(GPIO_BASE, 4);
    wait_for(GPIO_IRQ);
    printf("gpio %x, edges %x\n", IORD_ALTERA_AVALON_PIO_DATA(GPIO_BASE),
           IORD_ALTERA_AVALON_PIO_EDGE_CAP(GPIO_BASE));
}

int main(void)
{
    use_pios();

    alt_timestamp_start(); /* the HAL's clock is another timer */
    IOWR_ALTERA_AVALON_TIMER_CONTROL(TIMER_0_BASE, 5);
    wait_for(TIMER_0_IRQ);
    printf("timer %d", (int)alt_timestamp() / 1000);
    IOWR_ALTERA_AVALON_TIMER_PERIOD_3(TIMER_0_BASE, 0xabcd);
    IORD_ALTERA_AVALON_TIMER_STATUS(TIMER_0_BASE);
    IOWR_ALTERA_AVALON_TIMER_SNAP_0(TIMER_0_BASE, 0);
    printf(" %x %d\n", IORD_ALTERA_AVALON_TIMER_SNAP_3(TIMER_0_BASE),
           IORD_ALTERA_AVALON_TIMER_SNAP_0(TIMER_0_BASE));

    PERF_START_MEASURING(COUNTER_BASE);
    PERF_BEGIN(COUNTER_BASE, 7);
    printf("counter %d, id %x\n", (int)perf_get_num_starts((void *)COUNTER_BASE, 7),
           IORD(SYSID_QSYS_0_BASE, 0));

    IOWR(SCRATCH_BASE, SCRATCH_SPAN / 4 - 1, 40);
    IOWR(SUM_BASE, 0, IORD(SCRATCH_BASE, SCRATCH_SPAN / 4 - 1));
    IOWR(SUM_BASE, 0, 2);
    wait_for(SUM_IRQ);
    printf("sum %d, swap %x\n", IORD(SUM_BASE, 0), ALT_CI_HALVES(0x11112222));
    while (1)
        ;
}
