/* x &= key on two shares, with masks from randombytes. -DJOIN_KEY plants a flaw. */
#include "clear_registers.h"
#include "masking.h"
#include "randombytes.h"

NEVER_INLINE void shared_and(volatile uint32_t x[2], const volatile uint32_t key[2], uint32_t mask)
{
    CLEAR_REGISTERS();
    MASKED_WINDOW_OPEN();
    const uint32_t cross = ordered_xor(ordered_xor(mask, x[0] & key[1]), x[1] & key[0]);
    x[0] = ordered_xor(x[0] & key[0], mask);
    x[1] = ordered_xor(x[1] & key[1], cross);
#ifdef JOIN_KEY
    __asm__ volatile("" : : "r"(key[0] ^ key[1]));
#endif
    MASKED_WINDOW_CLOSE();
}

void gate(uint32_t *x, const uint32_t *key, uint8_t *tally)
{
    uint32_t masks[3];
    randombytes((uint8_t *)masks, sizeof masks);
    volatile uint32_t x_shares[2] = {*x ^ masks[0], masks[0]};
    const volatile uint32_t key_shares[2] = {*key ^ masks[1], masks[1]};
    shared_and(x_shares, key_shares, masks[2]);
    *x = x_shares[0] ^ x_shares[1];
    ++*tally;
}
