/* Our own reading of Fantomas*, as `online` computes Fantomas. Constant time. */
#define IMPL_NAME fantomas_star_online
#define FULL_STATE_CONSTANTS
#define LANES 1

#include "fantomas/online/lbox_fold.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
