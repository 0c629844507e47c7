def check_tag(mine, theirs):
    return 0 if mine == theirs else -1


def add(text, n, key):
    added = bytes((byte + (key >> 56)) % 256 for byte in text[:n])
    return added, sum(added) % 256


def equal_tags(random):
    tag = random.randbytes(16)
    return {"mine": tag, "theirs": tag}
