/* Puts picolibc's standard streams on the console. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "console.h"
#include "hal.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int put(char character, FILE *stream)
{
    hal_put_char(character);
    return (unsigned char)character;
}

static int get(FILE *stream)
{
    const int character = hal_read_char();
    return character < 0 ? _FDEV_EOF : character;
}

static FILE console = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);

FILE *const stdin = &console;
FILE *const stdout = &console;
FILE *const stderr = &console;

/* The stream has no buffer. */
void hal_flush_stdout(void) {}

/* Every descriptor is the console. These are weak, since a program may bring its own. */
__attribute__((weak)) ssize_t read(int file, void *bytes, size_t count)
{
    return console_read(bytes, count);
}

__attribute__((weak)) ssize_t write(int file, const void *bytes, size_t count)
{
    return console_write(bytes, count);
}

__attribute__((weak)) off_t lseek(int file, off_t offset, int origin)
{
    errno = ESPIPE;
    return -1;
}

__attribute__((weak)) int close(int file)
{
    return 0;
}

void _exit(int status)
{
    hal_exit(status);
}

/* abort() and a failed assert() end here. */
int kill(pid_t process, int signal_number)
{
    hal_exit(128 + signal_number);
}

pid_t getpid(void)
{
    return 1;
}
