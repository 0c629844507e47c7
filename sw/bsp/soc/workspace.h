/* What the benchmark firmware needs of an SoC: a cycle counter, and memory at fixed places. */
#ifndef WORKSPACE_H
#define WORKSPACE_H

#include "altera_avalon_performance_counter.h"
#include "hal.h"

extern uint8_t __heap_start[], __heap_end[], __stack_top[];

#define WORKSPACE_MESSAGE __heap_start
#define WORKSPACE_MESSAGE_CAPACITY ((size_t)(__heap_end - __heap_start))

/* How far to lower the stack from `frame`, so that timed code finds it at one fixed address
 * whatever the frames of its callers hold. */
#define WORKSPACE_CALLER_BYTES 192
#define WORKSPACE_STACK_PADDING(frame) \
    ((uintptr_t)(frame) - ((uintptr_t)__stack_top - WORKSPACE_CALLER_BYTES))

/* The lowest word of the stack that a call may use. Below it lies the canary. */
extern volatile uint32_t __stack_limit[];
#define WORKSPACE_STACK_BOTTOM(top) (__stack_limit + 1)

__attribute__((always_inline)) static inline void *workspace_stack_pointer(void)
{
    void *pointer;
#ifdef __riscv
    __asm__ volatile("mv %0, sp" : "=r"(pointer));
#else
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
#endif
    return pointer;
}

/* Reports a fault and stops if the stack has passed its limit. */
void hal_check_stack(void);

static inline uint32_t hal_system_id(void)
{
    return IORD(SYSID_QSYS_0_BASE, 0);
}

static inline uint64_t hal_count_cycles(void (*work)(void *), void *argument)
{
    PERF_RESET(PERFORMANCE_COUNTER_0_BASE);
    PERF_START_MEASURING(PERFORMANCE_COUNTER_0_BASE);
    work(argument);
    return perf_get_total_time((void *)PERFORMANCE_COUNTER_0_BASE);
}

#endif
