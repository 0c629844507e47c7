/* Engine instructions on paths that are fetched but never taken must leave its state alone.
 * The test defines ENGINE, the unit's macro, WIPE_OPCODE, as a string, and NEEDS_SEED. */
#include "hal.h"

#ifdef __riscv
#define WIPE ".insn r 0x0b, " WIPE_OPCODE " & 7, " WIPE_OPCODE " >> 3, zero, zero, zero\n"
#define LOAD "lw"
#define JUMP "j"
#else
#define WIPE "custom " WIPE_OPCODE ", zero, zero, zero\n"
#define LOAD "ldw"
#define JUMP "br"
#endif

static uint32_t memory;

static uint32_t first_word_of_a_block(int distracted)
{
    uint32_t scratch;
#if NEEDS_SEED
#define SEED(part) ENGINE(24 + part, 5, 6)
    SEED(0), SEED(1), SEED(2), SEED(3), SEED(4);
#endif
    ENGINE(8, 1, 2);
    ENGINE(9, 3, 4);
    for (unsigned pass = 0; distracted && pass < 4; pass++) {
        hal_flush_dcache();
        __asm__ volatile("beq zero, zero, 1f\n" WIPE WIPE WIPE "1:" LOAD
                         " %0, 0(%1)\nbeq %0, zero, 2f\n" WIPE WIPE WIPE "2:" JUMP " 3f\n" WIPE
                         "3:\n"
                         : "=&r"(scratch)
                         : "r"(&memory)
                         : "memory");
    }
    if (distracted == 2)
        __asm__ volatile(WIPE);
    ENGINE(0, 0, 0);
    ENGINE(3, 0, 0);
    return ENGINE(0, 0, 0);
}

int main(void)
{
    const uint32_t undisturbed = first_word_of_a_block(0);
    return first_word_of_a_block(1) != undisturbed || first_word_of_a_block(2) == undisturbed;
}
