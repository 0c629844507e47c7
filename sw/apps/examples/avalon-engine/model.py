"""Models the slave's registers, on top of the instruction's model."""

from fantosoc.models.engine import KEY_HIGH, KEY_LOW, Engine

STAGE = 11


class EngineSlave:
    def __init__(self) -> None:
        self._engine, self._staged = Engine(), 0

    def read(self, word: int) -> int:
        return self._engine(word % 4, 0, 0)

    def write(self, word: int, value: int) -> None:
        operands = (self._staged, value) if word in (KEY_LOW, KEY_HIGH) else (value, 0)
        self._engine(word, *operands)
        self._staged = value if word == STAGE else 0
