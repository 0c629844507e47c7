/* The kernel with the instruction. */
#define IMPL_NAME mine_toy_custom /* cipher_impl, as the manifest names them */

#include <stdint.h>

#include "system.h" /* generated, with a macro for each unit */

static inline uint32_t multiply(uint32_t a, uint32_t b)
{
    return ALT_CI_MINE_MUL_0(a, b);
}

#include "kernel.h"
