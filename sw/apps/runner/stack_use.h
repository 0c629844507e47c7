/* Measures the stack that a call really uses: paints it first, and looks afterwards. */
#ifndef STACK_USE_H
#define STACK_USE_H

#include <stdbool.h>
#include <stddef.h>

/* The two functions that paint do so only if `wanted`, since it takes time. */
void stack_begin_request(bool wanted);

/* Paints all that lies below the caller's frame. */
void stack_paint(void);

/* The same, then hal_flush_icache. One call for both, since the size of jobs/bench.c decides where
 * a kernel lies in the instruction cache. */
void stack_paint_and_flush_icache(void);

/* Whether it was painted in this request; and how deep it was written when first asked. */
bool stack_was_painted(void);
size_t stack_bytes_used(void);

#endif
