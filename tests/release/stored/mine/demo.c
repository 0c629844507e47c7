/* The instruction in a program of its own: fantosoc run demo.c --with . */
#include <stdio.h>

#include "system.h"

int main(void)
{
    unsigned a = 0x57575757, b = 0x01021383;
    printf("%08x times %08x is %08x\n", a, b, ALT_CI_MINE_MUL_0(a, b));
    return 0;
}
