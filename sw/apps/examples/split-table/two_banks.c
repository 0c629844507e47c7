/* The halves in neighbouring banks. Leaks on SDRAM: each bank's first access opens its row. */
#define IMPL_NAME fantomas_two_banks
#define GAP_BYTES 2048

#include "split_table.h"
