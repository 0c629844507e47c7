/* What the benchmark firmware needs of the host. */
#ifndef WORKSPACE_H
#define WORKSPACE_H

#include "clock.h"
#include "hal.h"

static _Alignas(64) uint8_t workspace_message[SYSTEM_MESSAGE_BYTES] __attribute__((unused));

#define WORKSPACE_MESSAGE workspace_message
#define WORKSPACE_MESSAGE_CAPACITY sizeof workspace_message
#define WORKSPACE_STACK_PADDING(frame) 1

/* The system guards the stack. */
static inline void hal_check_stack(void) {}

static inline uint32_t hal_system_id(void)
{
    return 0;
}

#endif
