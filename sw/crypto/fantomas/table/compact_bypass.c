/* Look-up in four small tables, past the data cache. Constant time on on-chip RAM. */
#define IMPL_NAME fantomas_compact_bypass
#define LANES 1
#define INDEX_BITS 4
#define TABLE_ADDRESS hal_uncached

#include "hal.h"
#include "lbox_lookup.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
