/* There is no file system: only the console opens, under any of Intel's usual names for it. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#define CONSOLE_PREFIX "/dev/jtag"
#define CONSOLE_DESCRIPTOR 3

int open(const char *path, int flags, ...)
{
    (void)flags;
    if (strncmp(path, CONSOLE_PREFIX, strlen(CONSOLE_PREFIX)) == 0)
        return CONSOLE_DESCRIPTOR;
    errno = ENOENT;
    return -1;
}
