"""What the unit and the kernel must compute."""

import struct

POLYNOMIAL = 0x11B


def byte_product(a, b):
    product = 0
    for bit in range(8):
        if b >> bit & 1:
            product ^= a
        a <<= 1
        if a & 0x100:
            a ^= POLYNOMIAL
    return product


def multiply(n, dataa, datab):
    """The unit. `n` picks among its opcodes, so here it is always 0."""
    return sum(byte_product(dataa >> at & 0xFF, datab >> at & 0xFF) << at for at in (0, 8, 16, 24))


def encrypt(key, block):
    """The kernel: four Feistel rounds on one block. Takes and returns bytes."""
    left, right = struct.unpack("<2I", block)
    for round_key in struct.unpack("<4I", key):
        rotated = (right << 8 | right >> 24) & 0xFFFFFFFF
        left, right = right, left ^ multiply(0, right ^ round_key, rotated)
    return struct.pack("<2I", left, right)
