/* Ranges of the caches, and memory past them. */
#include <stdlib.h>

#include "cpu.h"
#include "sys/alt_cache.h"

#define BYPASS ((uintptr_t)ALT_CPU_DCACHE_BYPASS_MASK)
#define LINE_BYTES ((uintptr_t)(ALT_CPU_DCACHE_LINE_SIZE ? ALT_CPU_DCACHE_LINE_SIZE : 8))

#pragma GCC diagnostic ignored "-Wunused-parameter"

void alt_dcache_flush(void *start, alt_u32 bytes)
{
    cpu_flush_dcache_range((uintptr_t)start & ~BYPASS, bytes);
}

void alt_dcache_flush_no_writeback(void *start, alt_u32 bytes)
{
    cpu_discard_dcache_range((uintptr_t)start & ~BYPASS, bytes);
}

void alt_icache_flush(void *start, alt_u32 bytes)
{
    hal_flush_icache();
}

volatile void *alt_remap_uncached(void *start, alt_u32 bytes)
{
    alt_dcache_flush(start, bytes);
    return (volatile void *)((uintptr_t)start | BYPASS);
}

void *alt_remap_cached(volatile void *start, alt_u32 bytes)
{
    /* With `--cache off`, a core that keeps its cache has all its data linked past it. */
    extern char __heap_start[];
    return (void *)(((uintptr_t)start & ~BYPASS) | ((uintptr_t)__heap_start & BYPASS));
}

/* The block's first line holds the address that malloc gave. */
volatile void *alt_uncached_malloc(size_t bytes)
{
    void *const allocated = bytes < SIZE_MAX / 2 ? malloc(bytes + 3 * LINE_BYTES) : NULL;
    if (!allocated)
        return NULL;
    const uintptr_t first_line = ((uintptr_t)allocated + LINE_BYTES - 1) & -LINE_BYTES;
    volatile char *const block = alt_remap_uncached((void *)first_line, LINE_BYTES + bytes);
    *(void *volatile *)block = allocated;
    return block + LINE_BYTES;
}

void alt_uncached_free(volatile void *start)
{
    if (start)
        free(*(void *volatile *)((uintptr_t)start - LINE_BYTES));
}
