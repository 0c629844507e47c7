#define CRYPTO_BYTES (4u * WORDS)
#define crypto_hash CRYPTO_NAMESPACE(toy_hash)
