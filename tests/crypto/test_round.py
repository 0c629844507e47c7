"""`round` steps its counter's last byte in place, and starts afresh at each carry out of it."""

import random

from crypto.host import Driver, Layout
from crypto.subjects import IMPLEMENTATIONS


def test_ctr_across_several_carries():
    subject = next(each for each in IMPLEMENTATIONS if each.symbol == "fantomas_round")
    rng = random.Random(1)
    with Driver(subject) as driver:
        for last_bytes, blocks in (("0000", 256), ("00ff", 258), ("fe80", 600)):
            iv = rng.randbytes(14) + bytes.fromhex(last_bytes)
            driver.check("ctr", rng.randbytes(16), iv, rng.randbytes(16 * blocks), Layout())
