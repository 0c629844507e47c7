/* Prints on the console, and returns an exit status. */
#include <stdio.h>

#include "system.h"

int main(void)
{
    printf("Hello from %s at %d MHz.\n", ALT_CPU_NAME, ALT_CPU_FREQ / 1000000);
    return 0;
}
