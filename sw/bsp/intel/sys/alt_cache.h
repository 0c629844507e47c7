/* Keeps the caches in step with memory. Each call acts on whole cache lines. */
#ifndef ALT_CACHE_H
#define ALT_CACHE_H

#include "../../hal.h"
#include "../alt_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define alt_dcache_flush_all hal_flush_dcache
#define alt_icache_flush_all hal_flush_icache

void alt_dcache_flush(void *start, alt_u32 bytes);
void alt_dcache_flush_no_writeback(void *start, alt_u32 bytes);
void alt_icache_flush(void *start, alt_u32 bytes);

/* Flushes the range and gives its address past the data cache. Cached data must not share its
 * lines. */
volatile void *alt_remap_uncached(void *start, alt_u32 bytes);
void *alt_remap_cached(volatile void *start, alt_u32 bytes);

/* Memory past the data cache, in lines of its own. */
volatile void *alt_uncached_malloc(size_t bytes);
void alt_uncached_free(volatile void *start);

#ifdef __cplusplus
}
#endif

#endif
