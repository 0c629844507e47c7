/* Look-up in two tables of 256 entries, two blocks at once. Leaks through the data cache. */
#define IMPL_NAME fantomas_table_x2
#define LANES 2
#define INDEX_BITS 8

#include "lbox_lookup.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
