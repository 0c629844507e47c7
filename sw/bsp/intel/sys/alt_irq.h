/* Both of Intel's interrupt interfaces. Handlers run with interrupts off, lowest line first.
 * A function that takes a line returns 0, or a negative number if there is no such line. */
#ifndef ALT_IRQ_H
#define ALT_IRQ_H

#include <errno.h>
#include <stddef.h>

#include "../alt_types.h"
#include "system.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ALT_IRQ_ENABLED 1
#define ALT_IRQ_DISABLED 0
#define ALT_NIRQ 32

typedef int alt_irq_context;
typedef void (*alt_isr_func)(void *context);

/* The first returns what the second needs to restore the state, so pairs may nest. */
alt_irq_context alt_irq_disable_all(void);
void alt_irq_enable_all(alt_irq_context context);
int alt_irq_enabled(void);
alt_u32 alt_irq_pending(void);

/* The enhanced interface. There is one controller, so `controller` and `flags` are ignored.
 * Registering enables the line; a null handler disables it. */
int alt_ic_isr_register(alt_u32 controller, alt_u32 line, alt_isr_func handler, void *context,
                        void *flags);
int alt_ic_irq_enable(alt_u32 controller, alt_u32 line);
int alt_ic_irq_disable(alt_u32 controller, alt_u32 line);
alt_u32 alt_ic_irq_enabled(alt_u32 controller, alt_u32 line);

/* The legacy interface. */
int alt_irq_register(alt_u32 line, void *context, void (*handler)(void *context, alt_u32 line));
int alt_irq_enable(alt_u32 line);
int alt_irq_disable(alt_u32 line);

#ifdef __cplusplus
}
#endif

#endif
