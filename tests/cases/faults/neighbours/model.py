TABLE = (12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2)


def lookup(n, dataa, datab):
    return TABLE[TABLE[dataa & 15]] ^ datab


def chain(n, dataa, datab):
    a, b, c, d = (dataa >> bit & 1 for bit in range(4))
    for _ in range(3):
        a, b, c, d = a ^ b ^ c ^ d, b ^ c ^ d, (a ^ b) & d, a ^ d
    return (a | b << 1 | c << 2 | d << 3) ^ datab


def modern(n, dataa, datab):
    return (dataa ^ datab) + 9 & 0xFFFFFFFF
