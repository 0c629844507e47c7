/* The system calls that newlib needs: a console, a heap and a way out. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "console.h"
#include "hal.h"
#include "workspace.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Some ports of newlib call these with a leading underscore and some without. */
#define SYSTEM_CALL(type, name, ...)                                  \
    type name(__VA_ARGS__) __attribute__((weak, alias("_" #name)));   \
    type _##name(__VA_ARGS__)

SYSTEM_CALL(int, write, int file, const void *bytes, size_t count)
{
    return console_write(bytes, count);
}

SYSTEM_CALL(int, read, int file, void *bytes, size_t count)
{
    return console_read(bytes, count);
}

SYSTEM_CALL(void *, sbrk, ptrdiff_t change)
{
    static uint8_t *top = __heap_start;
    if (change > __heap_end - top) {
        errno = ENOMEM;
        return (void *)-1;
    }
    top += change;
    return top - change;
}

SYSTEM_CALL(int, fstat, int file, struct stat *status)
{
    *status = (struct stat){.st_mode = S_IFCHR};
    return 0;
}

SYSTEM_CALL(int, isatty, int file)
{
    return 1;
}

SYSTEM_CALL(off_t, lseek, int file, off_t offset, int origin)
{
    errno = ESPIPE;
    return -1;
}

SYSTEM_CALL(int, close, int file)
{
    return 0;
}

SYSTEM_CALL(int, getpid, void)
{
    return 1;
}

/* abort() and a failed assert() end here. */
SYSTEM_CALL(int, kill, int process, int signal_number)
{
    hal_exit(128 + signal_number);
}

/* Weak, so that a program that has no use for stdio does not get it. */
#pragma weak fflush

void hal_flush_stdout(void)
{
    int (*volatile const flush)(FILE *) = fflush;
    if (flush)
        flush(stdout);
}

extern void (*const __fini_array_start[])(void), (*const __fini_array_end[])(void);

static void run_destructors(void)
{
    for (void (*const *step)(void) = __fini_array_end; step != __fini_array_start;)
        (*--step)();
}

/* newlib leaves this to the start-up code. */
__attribute__((constructor)) static void register_destructors(void)
{
    atexit(run_destructors);
}

void _exit(int status)
{
    hal_exit(status);
}
