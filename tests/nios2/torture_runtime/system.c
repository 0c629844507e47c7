/* The little that newlib needs of a system: a heap, and output that goes nowhere. */
#include <stddef.h>

/* Weak, since some tests define these names themselves. */
#define WEAK __attribute__((weak))
#define SYSTEM_CALL(type, name, parameters)                      \
    type name parameters __attribute__((weak, alias("_" #name))); \
    WEAK type _##name parameters
#define REFUSED(name) \
    SYSTEM_CALL(int, name, (void)) { return -1; }

extern char __heap_start[], __heap_end[];
_Noreturn void finish(int status);

WEAK _Noreturn void exit(int status)
{
    finish(status ? FAILED : PASSED);
}
WEAK _Noreturn void _exit(int status)
{
    exit(status);
}
WEAK _Noreturn void abort(void)
{
    finish(FAILED);
}

SYSTEM_CALL(void *, sbrk, (ptrdiff_t bytes))
{
    static char *top = __heap_start;
    if (bytes > __heap_end - top)
        finish(OUT_OF_MEMORY);
    top += bytes;
    return top - bytes;
}

SYSTEM_CALL(int, write, (int file, const void *content, size_t bytes))
{
    (void)file;
    (void)content;
    return (int)bytes;
}

REFUSED(close)
REFUSED(fstat)
REFUSED(getpid)
REFUSED(isatty)
REFUSED(kill)
REFUSED(lseek)
REFUSED(open)
REFUSED(read)
REFUSED(unlink)
