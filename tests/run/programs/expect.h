/* Prints each check that fails, and counts them for the exit status. */
#include "sys/alt_stdio.h"

static int failures;

#define TEXT(value) #value
#define LINE_TEXT(line) TEXT(line)
#define EXPECT(condition) \
    ((condition) ? 0 : (alt_putstr(LINE_TEXT(__LINE__) ": " #condition "\n"), failures++))
#define BETWEEN(low, value, high) ((unsigned)(value) - (low) <= (high) - (low))
