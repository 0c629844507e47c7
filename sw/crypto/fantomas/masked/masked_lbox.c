/* ISW masking, with the L-box instruction on each share, two blocks at once. Constant time. */
#define IMPL_NAME fantomas_masked_lbox
#define HAS_ASM_KERNEL

#include "fantomas/lbox/lbox_unit.h"

#include "masked_halves.h"

#ifdef MASKED_ASM
#include "asm_lbox_rounds.h"
#else
#define l_layer(x, key, scratch, lanes, inverse) ((void)(scratch), lbox_on_words(x, key, lanes, inverse))
#include "masked_rounds.h"
#endif

#include "masked_blocks.h"

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    masked_blocks(ctx, out, in, blocks, false);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    masked_blocks(ctx, out, in, blocks, true);
}

#include "modes.h"
