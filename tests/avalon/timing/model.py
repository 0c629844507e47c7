def invert(key):
    return bytes(byte ^ 0xFF for byte in key)
