/* The halves in neighbouring banks. Leaks on SDRAM: only one row of the chip is open. */
#define IMPL_NAME fantomas_two_banks
#define GAP_BYTES 2048

#include "split_table.h"
