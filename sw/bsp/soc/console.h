/* The console as a file, for both C libraries. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include "hal.h"

/* Waits for one byte and returns 1, or returns 0 at the end of the input. */
static inline int console_read(void *bytes, size_t count)
{
    const int character = count ? hal_read_char() : -1;
    if (character < 0)
        return 0;
    *(char *)bytes = (char)character;
    return 1;
}

static inline int console_write(const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hal_put_char(((const char *)bytes)[i]);
    return (int)count;
}

#endif
