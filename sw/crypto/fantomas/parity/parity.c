/* The parity instruction. Constant time. */
#define IMPL_NAME fantomas_parity
#define LANES 1

#include "core.h"

/* VexRiscv needs the staggered order of the other, for its custom instructions deliver late. */
#if FANTOSOC_CORE == CORE_VEXRISCV
#include "lbox_parity.h"
#else
#include "lbox_parity_mirrored.h"
#endif

#include "fantomas/common/kernel_template.h"
#include "modes.h"
