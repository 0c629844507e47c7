/* Parities in plain C. Constant time. */
#define IMPL_NAME fantomas_online
#define LANES 1

#include "lbox_fold.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
