/* Counts the cycles of two sections of a program, and prints Intel's report of them. */
#include "altera_avalon_performance_counter.h"
#include "system.h"

#define COUNTER ((void *)PERFORMANCE_COUNTER_0_BASE)

enum { MULTIPLY = 1, DIVIDE }; /* section 0 is the whole measurement */

/* Volatile, so that the compiler neither works the results out nor moves them out of a section. */
static volatile unsigned a = 123456789, b = 1000, result;

int main(void)
{
    PERF_RESET(COUNTER);
    PERF_START_MEASURING(COUNTER);
    for (int i = 0; i < 100; i++) {
        PERF_BEGIN(COUNTER, MULTIPLY);
        result = a * b;
        PERF_END(COUNTER, MULTIPLY);

        PERF_BEGIN(COUNTER, DIVIDE);
        result = a / b;
        PERF_END(COUNTER, DIVIDE);
    }
    PERF_STOP_MEASURING(COUNTER);
    return perf_print_formatted_report(COUNTER, ALT_CPU_FREQ, 2, "multiply", "divide");
}
