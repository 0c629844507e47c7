def f(key):
    return bytes(byte ^ 0xFF for byte in key[:4]) + key[4:]
