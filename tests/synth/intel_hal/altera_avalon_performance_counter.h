/* Only what Intel's header of this name offers. Its functions live in Intel's library. */
#define PERF_STORE_(base, word, value) __builtin_stwio((char *)(base) + 4 * (word), value)

#define PERF_BEGIN(base, section) PERF_STORE_(base, 4 * (section) + 1, 0)
#define PERF_END(base, section) PERF_STORE_(base, 4 * (section), 0)
#define PERF_RESET(base) PERF_STORE_(base, 0, 1)
#define PERF_START_MEASURING(base) PERF_BEGIN(base, 0)
#define PERF_STOP_MEASURING(base) PERF_END(base, 0)

int perf_print_formatted_report(void *base, unsigned long clock_hz, int sections, ...);
