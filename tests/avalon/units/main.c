#include <stdio.h>

#include "io.h"
#include "sys/alt_cache.h"
#include "sys/alt_irq.h"
#include "system.h"

static volatile int answer;
static uint32_t source[4] __attribute__((aligned(8))) = {~1u, ~2u, ~3u, ~0x40005u}, target[4];

static void take_answer(void *context)
{
    answer = IORD((uintptr_t)context, 0);
}

int main(void)
{
    IOWR(NARROW_BASE, 0, 0x11223344);
    IOWR_8DIRECT(0x2000, 2, 0xaa);
    printf("narrow %x %x %d\n", IORD(NARROW_BASE, 0), IORD_8DIRECT(NARROW_BASE, 1), NARROW_SPAN);

    IOWR(WIDE_BASE, 4, 4);
    IOWR(0xff200040, 5, 5);
    IOWR_16DIRECT(WIDE_BASE, 22, 6);
    printf("wide %x %x %d %d\n", IORD(WIDE_BASE, 4), IORD(WIDE_BASE, 5), WIDE_SPAN, WIDE_IRQ);

    alt_ic_isr_register(PATIENT_IRQ_INTERRUPT_CONTROLLER_ID, PATIENT_IRQ, take_answer,
                        (void *)PATIENT_BASE, NULL);
    IOWR(PATIENT_BASE, 0, 40);
    while (!answer)
        ;
    printf("patient %d %d\n", answer, PATIENT_IRQ);

    IOWR(DOUBLER_BASE, 0, 0xf015);
    printf("doubler %d\n", IORD(DOUBLER_BASE, 0));

    alt_dcache_flush_all();
    IOWR(INVERTER_BASE, 0, (uintptr_t)source);
#ifdef STRAY
    IOWR(INVERTER_BASE, 1, STRAY);
#else
    IOWR(INVERTER_BASE, 1, (uintptr_t)target);
#endif
    const int bytes = IORD(INVERTER_BASE, 0) - (int)(uintptr_t)target;
    printf("inverter %d %x %x %x\n", bytes, IORD(target, 0), IORD(target, 2), IORD(target, 3));
    return 0;
}
