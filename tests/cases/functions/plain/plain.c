#include <stddef.h>
#include <stdint.h>

int check_tag(const uint8_t *mine, const uint8_t *theirs, size_t n)
{
    uint32_t difference = 0;
    for (size_t i = 0; i < n; i++)
        difference |= mine[i] ^ theirs[i];
    return (int)((difference - 1) >> 8 & 1) - 1;
}

void add(uint8_t *text, uint64_t n, uint64_t key, uint8_t *sum)
{
    volatile uint8_t on_the_stack[200];
    on_the_stack[0] = 0;
    for (size_t i = 0; i < n; i++)
        on_the_stack[0] += text[i] += (uint8_t)(key >> 56);
    *sum = on_the_stack[0];
}
