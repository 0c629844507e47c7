/* The interval timer's driver. */
#ifndef ALTERA_AVALON_TIMER_H
#define ALTERA_AVALON_TIMER_H

#include "altera_avalon_timer_regs.h"
#include "sys/alt_alarm.h"
#include "sys/alt_timestamp.h"

#endif
