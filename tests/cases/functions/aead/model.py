def absorb(state, data):
    for byte in data:
        state = ((state ^ byte) * 16777619 + 1) % 2**32
    return state


def crypt(data, state):
    return bytes(byte ^ (state := (state * 69069 + 5) % 2**32) >> 24 for byte in data)


def encrypt(key, nonce, ad, plaintext):
    text = crypt(plaintext, absorb(0, key + nonce))
    return text + crypt(bytes(8), absorb(0, key + nonce + ad + text))


def decrypt(key, nonce, ad, ciphertext):
    plaintext = crypt(ciphertext[:-8], absorb(0, key + nonce))
    return plaintext if encrypt(key, nonce, ad, plaintext) == ciphertext else None
