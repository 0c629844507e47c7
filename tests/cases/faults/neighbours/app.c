#include <stdio.h>
#include "system.h"
int main(void)
{
    printf("%x %x\n", ALT_CI_LEFT_0(0x100, 1), ALT_CI_RIGHT_0(0x100, 1));
    printf("%x\n", ALT_CI_MODERN_0(1, 2));
    for (int x = 0; x < 16; x++) printf("%x%x", ALT_CI_LOOKUP_0(x, 0), ALT_CI_CHAIN_0(x, 0));
    return 0;
}
