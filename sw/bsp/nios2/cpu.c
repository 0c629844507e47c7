#include "cpu.h"

#include "hal.h"

enum { STATUS = 0, IENABLE = 3, IPENDING = 4 };

#define STATUS_INTERRUPTS_ON 1

#define WRITE_CONTROL(number, value) \
    __asm__ volatile("wrctl ctl%0, %z1" : : "i"(number), "rM"(value) : "memory")

/* Interrupts are off meanwhile, because a handler may change the mask too. */
static void change_lines(uint32_t clear, uint32_t set)
{
    const uint32_t status = __builtin_rdctl(STATUS);
    cpu_disable_interrupts();
    WRITE_CONTROL(IENABLE, (__builtin_rdctl(IENABLE) & ~clear) | set);
    WRITE_CONTROL(STATUS, status);
}

void cpu_enable_line(unsigned line)
{
    change_lines(0, 1u << line);
}

void cpu_disable_line(unsigned line)
{
    change_lines(1u << line, 0);
}

uint32_t cpu_enabled_lines(void)
{
    return __builtin_rdctl(IENABLE);
}

uint32_t cpu_pending_lines(void)
{
    return __builtin_rdctl(IPENDING);
}

void cpu_enable_interrupts(void)
{
    WRITE_CONTROL(STATUS, STATUS_INTERRUPTS_ON);
}

void cpu_disable_interrupts(void)
{
    WRITE_CONTROL(STATUS, 0);
}

int cpu_interrupts_are_enabled(void)
{
    return __builtin_rdctl(STATUS) & STATUS_INTERRUPTS_ON;
}

#define FOR_EACH_LINE(line, start, bytes)                                                  \
    for (uintptr_t line = (start) & -ALT_CPU_DCACHE_LINE_SIZE;                             \
         ALT_CPU_DCACHE_SIZE != 0 && (bytes) && line < (start) + (bytes);                  \
         line += ALT_CPU_DCACHE_LINE_SIZE)

void cpu_flush_dcache_range(uintptr_t start, uint32_t bytes)
{
    FOR_EACH_LINE(line, start, bytes)
        __asm__ volatile("flushda 0(%0)" : : "r"(line) : "memory");
    __asm__ volatile("sync" : : : "memory");
}

void cpu_discard_dcache_range(uintptr_t start, uint32_t bytes)
{
    FOR_EACH_LINE(line, start, bytes)
        __asm__ volatile("initda 0(%0)" : : "r"(line) : "memory");
}

void hal_flush_dcache(void)
{
    for (int at = 0; at < ALT_CPU_DCACHE_SIZE; at += ALT_CPU_DCACHE_LINE_SIZE)
        __asm__ volatile("flushd 0(%0)" : : "r"(at) : "memory");
    __asm__ volatile("sync" : : : "memory");
}

void hal_flush_icache(void)
{
    for (int at = 0; at < ALT_CPU_ICACHE_SIZE; at += ALT_CPU_ICACHE_LINE_SIZE)
        __asm__ volatile("flushi %0" : : "r"(at) : "memory");
    __asm__ volatile("flushp" : : : "memory");
}
