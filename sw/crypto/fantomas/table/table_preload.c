/* Look-up after touching every cache line. Leaks if a line is evicted within a round. */
#define IMPL_NAME fantomas_table_preload
#define LANES 1
#define INDEX_BITS 8
#define PRELOAD_TABLES

#include "lbox_lookup.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
