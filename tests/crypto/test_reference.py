"""reference.c, with each of its four L-boxes, against the model."""

import random
import struct

from fantosoc.models import fantomas

PROGRAM = """
#include <stdio.h>
#include "fantomas/reference.c"
static const uint16_t cases[][2][8] = {%s};
int main(void)
{
    fantomas_lbox *boxes[] = {lbox_table, lbox_table_bypassed, lbox_online, lbox_parity};
    fantomas_reference_init();
    for (unsigned n = 0; n < sizeof cases / sizeof *cases; n++)
        for (int way = 0; way < 2; way++) {
            uint16_t x[8];
            for (int i = 0; i < 8; i++)
                x[i] = cases[n][1][i];
            (way ? fantomas_reference_decrypt : fantomas_reference_encrypt)(
                x, cases[n][0], boxes[n %% 4]);
            for (int i = 0; i < 8; i++)
                printf("%%02x%%02x", x[i] & 0xff, x[i] >> 8);
            puts("");
        }
}
"""


def test_every_lbox_in_both_directions(console_of, c_file, cpu):
    source = random.Random(1)
    cases = [(source.randbytes(16), source.randbytes(16)) for _ in range(8)]
    words = repr([[struct.unpack("<8H", part) for part in case] for case in cases])[1:-1]
    program = c_file(PROGRAM % words.translate(str.maketrans("[]()", "{}{}")))
    expected = [way(*case).hex() for case in cases for way in (fantomas.encrypt, fantomas.decrypt)]
    assert console_of(program, cpu=cpu).split() == expected
