/* The system clock's ticks, and callbacks that it runs. */
#ifndef ALT_ALARM_H
#define ALT_ALARM_H

#include "../alt_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The caller keeps it alive while it runs. Its fields are private. */
typedef struct alt_alarm_s {
    struct alt_alarm_s *next;
    alt_u32 due;
    alt_u32 (*callback)(void *context);
    void *context;
} alt_alarm;

/* Since the program started. */
alt_u32 alt_nticks(void);
alt_u32 alt_ticks_per_second(void);

/* After at least `nticks`, calls `callback` from the timer's interrupt. That returns the ticks
 * until its next call, or 0 for none. */
int alt_alarm_start(alt_alarm *alarm, alt_u32 nticks, alt_u32 (*callback)(void *context),
                    void *context);
void alt_alarm_stop(alt_alarm *alarm);

#ifdef __cplusplus
}
#endif

#endif
