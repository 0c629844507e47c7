/* Intel's small printf. */
#include <stdarg.h>

#include "sys/alt_stdio.h"

static void put_hex(unsigned value)
{
    if (value >= 16)
        put_hex(value >> 4);
    hal_put_char("0123456789abcdef"[value & 15]);
}

void alt_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hal_flush_stdout();
    for (; *format; format++) {
        if (*format != '%' || !format[1]) {
            hal_put_char(*format);
            continue;
        }
        switch (*++format) { /* any other conversion prints nothing, and takes no argument */
        case '%': hal_put_char('%'); break;
        case 'c': hal_put_char((char)va_arg(arguments, int)); break;
        case 's': alt_putstr(va_arg(arguments, const char *)); break;
        case 'x': put_hex(va_arg(arguments, unsigned)); break;
        }
    }
    va_end(arguments);
}
