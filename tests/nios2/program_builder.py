"""Lays out Nios II instructions with labels, so that test programs need no compiler."""

import struct

from fantosoc.soc.memory_map import RAM_BASE
from nios2.model.encoding import J_TYPE, encode


class Label:
    address = None


class Builder:
    def __init__(self):
        self._words = []  # each a word, or a function that gives it once the labels are placed

    @property
    def here(self):
        return RAM_BASE + 4 * len(self._words)

    def word(self, word):
        self._words.append(word)

    def emit(self, name, **fields):
        self.word(encode(name, **fields))

    def place(self, label=None):
        label = label or Label()
        label.address = self.here
        return label

    def pad_to(self, address):
        assert self.here <= address
        self._words += [0] * ((address - self.here) // 4)

    def go(self, name, label, **fields):
        """A branch, `call` or `jmpi`."""
        following = self.here + 4
        if name in J_TYPE:
            self.word(lambda: encode(name, immediate=label.address % 2**28 // 4))
        else:
            self.word(lambda: encode(name, immediate=label.address - following, **fields))

    def set(self, register, value):
        """Loads a number, or the address of a label."""

        def number():
            return value.address if isinstance(value, Label) else value % 2**32

        self.word(lambda: encode("orhi", b=register, immediate=number() >> 16))
        self.word(lambda: encode("ori", a=register, b=register, immediate=number() & 0xFFFF))

    def code(self):
        words = [word() if callable(word) else word for word in self._words]
        return struct.pack(f"<{len(words)}I", *words)
