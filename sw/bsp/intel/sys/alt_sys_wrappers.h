/* The HAL's names for its system calls. */
#ifndef ALT_SYS_WRAPPERS_H
#define ALT_SYS_WRAPPERS_H

#include <fcntl.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#define ALT_CLOSE close
#define ALT_EXIT _exit
#define ALT_GETTIMEOFDAY gettimeofday
#define ALT_LSEEK lseek
#define ALT_OPEN open
#define ALT_READ read
#define ALT_TIMES times
#define ALT_USLEEP usleep
#define ALT_WRITE write

#endif
