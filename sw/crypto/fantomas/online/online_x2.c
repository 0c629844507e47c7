/* Parities in plain C, two blocks at once. Constant time. */
#define IMPL_NAME fantomas_online_x2
#define LANES 2

#include "lbox_fold.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
