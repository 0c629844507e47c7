/* A program's life: checks before main, interrupts and faults during it, and its exit. */
#define FANTOSOC_OWN_NAMES /* a user's component may have the name of one of ours */
#include <stdlib.h>

#include "cpu.h"
#include "hal.h"
#include "io.h"
#include "report.h"
#include "workspace.h"

#define STACK_CANARY 0x5ac3a57eu

typedef void (*handler_function)(void);

/* From the linker. The units that the program needs are the address of __required_units. */
extern volatile uint32_t __stack_limit[];
extern const handler_function __init_array_start[], __init_array_end[];
extern const char __required_units[];

int main(int argc, char **argv);

static handler_function handlers[INTERRUPT_LINES];

__attribute__((noreturn)) static void end_report_and_halt(void)
{
    report_end();
    for (;;)
        ;
}

static void begin_last_report(const char *start)
{
    cpu_disable_interrupts();
    report_begin(start);
}

static void check_units(void)
{
    const uint32_t absent = (uintptr_t)__required_units & ~IORD(SYSID_QSYS_0_BASE, 0);
    if (absent) {
        begin_last_report("fault cause=absent-unit");
        report_word("units", absent);
        end_report_and_halt();
    }
}

void hal_check_stack(void)
{
    if (__stack_limit[0] != STACK_CANARY) {
        begin_last_report("fault cause=stack-overflow");
        end_report_and_halt();
    }
}

/* Never inlined: the host takes a call of it for the place of the fault. */
__attribute__((noinline)) void soc_refuse(const char *report)
{
    begin_last_report(report);
    end_report_and_halt();
}

void hal_refuse_unseeded(void)
{
    soc_refuse("fault cause=unseeded");
}

void soc_start(void)
{
    static char *no_arguments[] = {NULL};

    __stack_limit[0] = STACK_CANARY;
    check_units();
    cpu_enable_line(BUS_FAULT_IRQ);
    cpu_enable_interrupts();
    for (const handler_function *step = __init_array_start; step != __init_array_end; step++)
        (*step)();
    exit(main(0, no_arguments));
}

void hal_exit(int status)
{
    hal_check_stack();
    begin_last_report("exit");
    report_number("status", (uint8_t)status);
    end_report_and_halt();
}

void hal_on_interrupt(unsigned line, void (*handler)(void))
{
    if (line >= INTERRUPT_LINES)
        return;
    cpu_disable_line(line);
    handlers[line] = handler;
    if (handler)
        cpu_enable_line(line);
}

void soc_interrupt(uint32_t pc)
{
    uint32_t pending = cpu_pending_lines();
    if (pending >> BUS_FAULT_IRQ & 1) {
        begin_last_report("fault cause=unmapped");
        report_word("pc", pc);
        report_word("address", IORD(BUS_FAULT_BASE, 0));
        end_report_and_halt();
    }
    for (unsigned line = 0; pending; line++, pending >>= 1)
        if (pending & 1 && handlers[line])
            handlers[line]();
}

void soc_trap(uint32_t cause, uint32_t pc, uint32_t address, uint32_t return_address)
{
    begin_last_report("fault cause=trap");
    report_number("code", cause);
    report_word("pc", pc);
    report_word("address", address);
    report_word("return", return_address);
    end_report_and_halt();
}
