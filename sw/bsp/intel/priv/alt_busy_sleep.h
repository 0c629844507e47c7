/* A delay that needs no timer. */
#ifndef ALT_BUSY_SLEEP_H
#define ALT_BUSY_SLEEP_H

#ifdef __cplusplus
extern "C" {
#endif

/* Spins for at least that long, and returns 0. */
unsigned alt_busy_sleep(unsigned microseconds);

#ifdef __cplusplus
}
#endif

#endif
