def gate(x, key, tally):
    product = bytes(a & b for a, b in zip(x, key, strict=True))
    return product, bytes([(tally[0] + 1) % 256, *tally[1:]])


def check_tag(mine, theirs):
    return int(mine == theirs)
