/* What each CPU's folder gives to the code that the SoCs share, and what it gets back. */
#ifndef CPU_H
#define CPU_H

#include <stdint.h>

#define INTERRUPT_LINES 31 /* VexRiscv's last mask bit is the switch of its CFU */

void cpu_enable_line(unsigned line);
void cpu_disable_line(unsigned line);
uint32_t cpu_enabled_lines(void);
uint32_t cpu_pending_lines(void);
void cpu_enable_interrupts(void);
void cpu_disable_interrupts(void);
int cpu_interrupts_are_enabled(void);

/* Both empty every line that holds part of the range; only the first writes dirty data back. */
void cpu_flush_dcache_range(uintptr_t start, uint32_t bytes);
void cpu_discard_dcache_range(uintptr_t start, uint32_t bytes);

/* Tells the host why the program cannot go on, as in "fault cause=unseeded", and stops. */
__attribute__((noreturn)) void soc_refuse(const char *report);

/* Called from start.S. `pc` is the instruction that trapped or that was about to run. */
__attribute__((noreturn)) void soc_start(void);
void soc_interrupt(uint32_t pc);
__attribute__((noreturn)) void soc_trap(uint32_t cause, uint32_t pc, uint32_t address,
                                        uint32_t return_address);

#endif
