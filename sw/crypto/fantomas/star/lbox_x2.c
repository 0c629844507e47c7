/* Our own reading of Fantomas*, as `lbox-x2` computes Fantomas. Constant time. */
#define IMPL_NAME fantomas_star_lbox_x2
#define FULL_STATE_CONSTANTS
#define LANES 2

#include "fantomas/lbox/lbox_unit.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
