WORD = 0xFFFF_FFFF


class Summer:
    total = 0

    def __call__(self, n, dataa, datab):
        if n == 2:
            return self.total
        self.total = (self.total + 3 * dataa) * n & WORD
        return None


class Ticker:
    count = -1

    def __call__(self, n, dataa, datab):
        self.count += 2
        return self.count


def either(n, dataa, datab):
    return datab >> 4 if n else dataa & 0xFFF


def pipe(n, dataa, datab):
    return ((dataa + 7) << 2 | (datab != WORD) << 1 | ~datab.bit_count() & 1) & WORD
