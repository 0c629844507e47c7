/* The halves in two rows of one bank. Leaks on SDRAM: each change of half changes the row. */
#define IMPL_NAME fantomas_two_rows
#define GAP_BYTES 8192

#include "split_table.h"
