"""Reads files of known answers: ours, NIST's and Wycheproof's."""
