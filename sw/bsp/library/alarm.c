/* Callbacks on the system clock's ticks. */
#include "clock.h"
#include "sys/alt_alarm.h"
#include "sys/alt_irq.h"

static alt_alarm *running;

static void add(alt_alarm *alarm, uint32_t due)
{
    alt_alarm **end = &running;
    while (*end)
        end = &(*end)->next;
    alarm->due = due;
    alarm->next = NULL;
    *end = alarm;
}

void alt_alarm_stop(alt_alarm *alarm)
{
    const alt_irq_context context = alt_irq_disable_all();
    alt_alarm **link = &running;
    while (*link && *link != alarm)
        link = &(*link)->next;
    if (*link)
        *link = alarm->next;
    alt_irq_enable_all(context);
}

int alt_alarm_start(alt_alarm *alarm, alt_u32 nticks, alt_u32 (*callback)(void *), void *context)
{
    if (!alarm || !callback)
        return -EINVAL;
    const alt_irq_context interrupts = alt_irq_disable_all();
    alt_alarm_stop(alarm);
    alarm->callback = callback;
    alarm->context = context;
    add(alarm, alt_nticks() + nticks + 1); /* part of the present tick has passed */
    alt_irq_enable_all(interrupts);
    return 0;
}

static void run_due_alarms(uint32_t ticks)
{
    alt_alarm *alarm = running;
    while (alarm) {
        if (alarm->due != ticks) {
            alarm = alarm->next;
            continue;
        }
        const alt_u32 interval = alarm->callback(alarm->context);
        if (interval)
            alarm->due = ticks + interval;
        else if (alarm->due == ticks) /* otherwise the callback has started it again */
            alt_alarm_stop(alarm);
        alarm = running; /* a callback may start and stop any alarm */
    }
}

void (*hal_on_tick)(uint32_t ticks) = run_due_alarms;
