/* ISW masking, with look-up in two tables of 256 entries on each share. The data cache leaks every
 * share's indices. */
#define IMPL_NAME fantomas_masked_table
#define INDEX_BITS 8

#include "fantomas/table/lbox_lookup.h"

#include "masked_halves.h"

/* A lone block is spared half of the look-ups. */
ALWAYS_INLINE void l_layer(uint32_t x[STATE_WORDS], const block_share key, uint32_t *scratch,
                           unsigned lanes, bool inverse)
{
    (void)scratch;
    if (lanes == 1)
        lbox_on_words(x, key, 1, inverse);
    else
        lbox_on_words(x, key, 2, inverse);
}

#include "masked_rounds.h"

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
