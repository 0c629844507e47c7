/* Look-up in two tables of 256 entries. Leaks through the data cache. */
#define IMPL_NAME fantomas_table
#define LANES 1
#define INDEX_BITS 8

#include "lbox_lookup.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
