/* What modes.h asks of an implementation, over masked_shuffle.h alone. */
#ifndef FANTOMAS_HOST_MASKED_MODES_H
#define FANTOMAS_HOST_MASKED_MODES_H

#include "masked_shuffle.h"

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    masked_blocks(ctx, out, in, blocks, false);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    masked_blocks(ctx, out, in, blocks, true);
}

#include "modes.h"

#endif
