/* The L-box instruction, two blocks at once. Constant time. */
#define IMPL_NAME fantomas_lbox_x2
#define LANES 2

#include "lbox_unit.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
