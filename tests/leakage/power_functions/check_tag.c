#include <stdint.h>

int check_tag(const uint8_t *mine, const uint8_t *theirs)
{
    for (int i = 0; i < 16; i++)
        if (mine[i] != theirs[i])
            return 0;
    return 1;
}
