def spread(x):
    word = int.from_bytes(x, "little")
    return ((word ^ word << 7) % 2**32).to_bytes(4, "little")
