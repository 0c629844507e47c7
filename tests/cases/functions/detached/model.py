def keypair(coins):
    public_key = bytes(byte ^ 0x36 for byte in coins[:16])
    return public_key, coins[:16] + public_key


def _tag(public_key, message, salt):
    tag = [byte ^ salt for byte in public_key]
    for at, byte in enumerate(message):
        tag[at % 16] = (tag[at % 16] * 3 + byte) % 256
    return bytes([*tag, salt])


def sign(secret_key, message, coins):
    return _tag(secret_key[16:], message, next(byte for byte in coins if byte % 4 == 0))


def open(public_key, message, signature):  # noqa: A001
    return len(signature) == 17 and signature == _tag(public_key, message, signature[16])
