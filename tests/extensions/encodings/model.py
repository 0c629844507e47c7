def add_or_xor(n, dataa, datab):
    return dataa ^ datab if n else (dataa + datab) % 2**32
