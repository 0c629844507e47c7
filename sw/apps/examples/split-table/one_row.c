/* Both halves in one row: constant time on SDRAM. */
#define IMPL_NAME fantomas_one_row
#define GAP_BYTES 1024

#include "split_table.h"
