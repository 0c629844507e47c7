/* The L-box instruction. Constant time. */
#define IMPL_NAME fantomas_lbox
#define LANES 1

#include "lbox_unit.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"
