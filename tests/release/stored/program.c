/* A user's program, on the documented headers. */
#include <stdio.h>

#include "altera_avalon_performance_counter.h"
#include "cipher.h"
#include "hal.h"
#include "io.h"
#include "rng.h"
#include "sys/alt_cache.h"
#include "sys/alt_stdio.h"
#include "system.h"

CIPHER_DECLARE(fantomas_table_bypass);
CIPHER_DECLARE(fantomas_masked_lbox);

static const uint8_t key[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static const uint8_t block[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const uint8_t seed[RNG_SEED_BYTES] = {1};

int main(void)
{
    cipher_ctx ctx;
    cipher_rng rng;
    uint8_t plain[16], masked[16];

    PERF_RESET(PERFORMANCE_COUNTER_0_BASE);
    PERF_START_MEASURING(PERFORMANCE_COUNTER_0_BASE);
    fantomas_table_bypass_setup(&ctx, key, NULL, NULL);
    fantomas_table_bypass_encrypt_blocks(&ctx, plain, block, 1);
    rng_seed(&rng, seed);
    fantomas_masked_lbox_setup(&ctx, key, NULL, &rng);
    fantomas_masked_lbox_encrypt_blocks(&ctx, masked, block, 1);
    fantomas_masked_lbox_wipe(&ctx);
    hal_flush_dcache();

    printf("%02x %02x %02x\n", plain[0], masked[0], *(const uint8_t *)hal_uncached(&plain[1]));
    printf("%08x %08x\n", ALT_CI_PARITY_0(3, 0x00070003, 0xffffffff), ALT_CI_LBOX_0(0, 1, 0));
    printf("%d %d\n", ALT_CI_ENGINE_0_N, ALT_CI_MASKED_ENGINE_0_N);
    printf("%02x\n", (unsigned)IORD(SYSID_QSYS_0_BASE, 0) >> 24);
    return perf_get_total_time((void *)PERFORMANCE_COUNTER_0_BASE) == 0;
}
