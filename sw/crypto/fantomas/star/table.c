/* Our own reading of Fantomas*, as `table` computes Fantomas. Leaks through the data cache. */
#define IMPL_NAME fantomas_star_table
#define FULL_STATE_CONSTANTS
#define LANES 1
#define INDEX_BITS 8

#include "fantomas/table/lbox_lookup.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
