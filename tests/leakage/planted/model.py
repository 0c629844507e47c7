def planted(secret):
    return secret[0]
