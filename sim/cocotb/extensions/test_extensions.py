"""Holds the chosen extensions to their models, and to the decoding table."""

import itertools
import random

from extension_models import MODELS
from fantosoc.hdl.testbench import CORNERS
from fantosoc.isa import rv32_options
from fantosoc.isa.instruction import Encoding
from harness import Dut, Pins, bench_test, expect, parameter


def _chosen_rows() -> set[Encoding]:
    tables = enumerate(rv32_options.EXTENSIONS.values())
    return {row for bit, rows in tables if parameter("Chosen") >> bit & 1 for row in rows}


def _operands() -> list[tuple[int, int]]:
    """Give corners, each single bit, small indices and random words."""
    pairs = [*itertools.product(CORNERS, CORNERS), *((1 << at, 1 << 31 - at) for at in range(32))]
    pairs += [(random.getrandbits(32), random.getrandbits(32) & 0x0703_0307) for _ in range(32)]
    return pairs + [(random.getrandbits(32), random.getrandbits(32)) for _ in range(64)]


@bench_test()
async def results_match_the_models(dut: Dut) -> None:
    pins = Pins(dut)
    for row in sorted(_chosen_rows()):
        is_aes = row.name.startswith("aes")
        every_byte = [(0, byte * 0x0101_0101) for byte in range(256) if is_aes]
        for a, b in _operands() + every_byte:
            word = row.match | random.getrandbits(32) & ~row.mask
            is_zero = row.name in ("pack", "zext.h") and not word >> 20 & 31  # the register x0
            await pins.drive(instruction=word, rs1=a, rs2=(b := 0 if is_zero else b))
            got, wanted = pins["result"], MODELS[row.name](a, b, row.operands(word)[2])
            expect(got == wanted, f"{row.name} {a:#x}, {b:#x} gave {got:#x}, not {wanted:#x}")


@bench_test()
async def it_knows_its_own_instructions_and_no_others(dut: Dut) -> None:
    pins, chosen = Pins(dut), _chosen_rows()
    known = {row.match for rows in rv32_options.EXTENSIONS.values() for row in rows}
    words = [match ^ 1 << bit for match in known for bit in range(32)]
    words += [funct7 << 25 | funct3 << 12 | 0x33 for funct7 in range(128) for funct3 in range(8)]
    for word in words:
        await pins.drive(instruction=word, rs1=0x1234_5678, rs2=0x0102_0301)
        is_chosen = any(word & row.mask == row.match for row in chosen)
        expect(pins["is_known"] == is_chosen, f"is_known is wrong for {word:#010x}")
        expect(is_chosen or not pins["result"], f"the result of {word:#010x} is not zero")
