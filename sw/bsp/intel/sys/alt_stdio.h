/* The console without the C library's stdio, but in order with what that has printed. */
#ifndef ALT_STDIO_H
#define ALT_STDIO_H

#include "../../hal.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Knows %c, %s, %x and %%, with no widths or flags. */
void alt_printf(const char *format, ...);

static inline int alt_putchar(int character)
{
    hal_flush_stdout();
    hal_put_char((char)character);
    return character;
}

static inline int alt_putstr(const char *text)
{
    hal_flush_stdout();
    while (*text)
        hal_put_char(*text++);
    return 0;
}

static inline int alt_getchar(void)
{
    hal_flush_stdout();
    return hal_read_char();
}

#ifdef __cplusplus
}
#endif

#endif
