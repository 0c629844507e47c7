/* Calls the parity instruction, and holds it to the same function in software. */
#include <stdint.h>
#include <stdio.h>

#include "system.h"

/* The instruction cuts A AND B into chunks of 2 << n bits, and gives each chunk's parity in its
 * lowest bit. With n = 3 the chunks are the two halves of the word. */
#define HALVES 3

static uint32_t parities_in_hardware(uint32_t a, uint32_t b)
{
    return ALT_CI_PARITY_0(HALVES, a, b);
}

static uint32_t parities_in_software(uint32_t a, uint32_t b)
{
    uint32_t bits = a & b;
    for (int distance = 8; distance; distance /= 2)
        bits ^= bits >> distance;
    return bits & 0x00010001;
}

int main(void)
{
    printf("parities of 0007 and 0003: %08x\n", (unsigned)parities_in_hardware(0x00070003, ~0u));

    int wrong = 0;
    for (uint32_t i = 0, a = 1; i < 1000; i++, a = a * 69069 + 1)
        wrong += parities_in_hardware(a, a >> 5) != parities_in_software(a, a >> 5);
    printf("%d of 1000 differ from software\n", wrong);
    return wrong != 0;
}
