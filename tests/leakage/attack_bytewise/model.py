SBOX = (6, 4, 12, 5, 0, 7, 2, 14, 1, 15, 3, 13, 8, 10, 9, 11)


def first_round(key, block, tweak):
    return [byte ^ added ^ more for byte, added, more in zip(block, key, tweak, strict=True)]


def encrypt(key, block, tweak):
    return bytes(SBOX[byte >> 4] | SBOX[byte & 15] << 4 for byte in first_round(key, block, tweak))
