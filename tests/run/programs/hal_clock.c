/* Holds every kind of time to the performance counter, with or without the tick of alarms. */
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "altera_avalon_performance_counter.h"
#include "altera_avalon_timer.h"
#include "expect.h"
#include "sys/alt_irq.h"
#include "system.h"

#define COUNTER ((void *)PERFORMANCE_COUNTER_0_BASE)

#ifdef ALARMS
static volatile unsigned repeats, repeated_at[3], cancelled_calls;
static alt_alarm repeating, cancelled;

static alt_u32 repeat(void *interval)
{
    repeated_at[repeats] = alt_nticks();
    alt_alarm_stop(&cancelled);
    return ++repeats < 3 ? *(alt_u32 *)interval : 0;
}

static alt_u32 count_call(void *context)
{
    (void)context;
    return ++cancelled_calls;
}
#endif

int main(void)
{
    EXPECT(alt_ticks_per_second() == 1000 && alt_timestamp_freq() == ALT_CPU_FREQ);
    EXPECT(alt_nticks() == 0 && alt_timestamp_start() == 0 && alt_timestamp() < 400);

    PERF_RESET(COUNTER);
    PERF_START_MEASURING(COUNTER);
    const alt_timestamp_type before = alt_timestamp();
    usleep(2100);
    const alt_timestamp_type spent = alt_timestamp() - before;
    EXPECT(BETWEEN(0, perf_get_total_time(COUNTER) - spent, 250));
    EXPECT(BETWEEN(105000, spent, 107000));

    struct tms process;
    struct timeval day;
    EXPECT(alt_nticks() == 2 && times(&process) == 2 && process.tms_stime == 2);
    EXPECT(clock() * 1000 / CLOCKS_PER_SEC == 2 && time(NULL) == 0);
    EXPECT(gettimeofday(&day, NULL) == 0 && BETWEEN(2100, day.tv_usec, 2500));

#ifdef ALARMS
    /* Time runs on while a tick's interrupt has to wait. */
    const alt_irq_context context = alt_irq_disable_all();
    for (alt_timestamp_type last = 0, now; alt_nticks() < 3; last = now) {
        now = alt_timestamp();
        EXPECT(now > last);
    }
    alt_irq_enable_all(context);
    EXPECT(alt_nticks() == 3);

    alt_u32 interval = 2;
    EXPECT(alt_alarm_start(&repeating, 0, repeat, &interval) == 0);
    EXPECT(alt_alarm_start(&cancelled, 1, count_call, NULL) == 0);
    while (alt_nticks() < 11)
        ;
    EXPECT(repeats == 3 && cancelled_calls == 0);
    EXPECT(repeated_at[0] == 4 && repeated_at[1] == 6 && repeated_at[2] == 8);
#else
    EXPECT(IORD_ALTERA_AVALON_TIMER_PERIODH(TIMER_0_BASE) == 0xffff); /* so there is no tick */
#endif
    return failures;
}
