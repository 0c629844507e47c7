/* The parity instruction, two blocks at once. Constant time. */
#define IMPL_NAME fantomas_parity_x2
#define LANES 2

#include "lbox_parity.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
