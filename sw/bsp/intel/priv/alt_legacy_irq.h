/* Where Intel's later HALs declare alt_irq_register. */
#ifndef ALT_LEGACY_IRQ_H
#define ALT_LEGACY_IRQ_H

#include "../sys/alt_irq.h"

#endif
