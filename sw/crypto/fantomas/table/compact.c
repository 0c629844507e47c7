/* Look-up in four tables of one cache line each. Leaks if timing varies within a line. */
#define IMPL_NAME fantomas_compact
#define LANES 1
#define INDEX_BITS 4

#include "lbox_lookup.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
