"""Implements `leak attack`, which recovers a key through the data cache or through power.

For prime and probe, see Osvik, Shamir and Tromer, "Cache attacks and countermeasures: the case of
AES", CT-RSA 2006.
"""
