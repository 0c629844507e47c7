class Narrow:
    WORDS = 1

    def __init__(self):
        self.words = [0] * self.WORDS

    def read(self, word):
        return self.words[word]

    def write(self, word, value, byteenable):
        mask = sum(0xFF << 8 * lane for lane in range(4) if byteenable >> lane & 1)
        self.words[word] = self.words[word] & ~mask | value & mask


class Wide(Narrow):
    WORDS = 8


class Patient:
    total, irq = 0, False

    def read(self, word):
        self.irq = False
        return self.total

    def write(self, word, value):
        self.total, self.irq = (value + 2) % 2**32, True


class Inverter:
    source = target = 0

    def read(self, word):
        return self.target

    def write(self, word, value):
        if word == 0:
            self.source = value & ~7
            return
        block = [self.ram[(self.source + index) % 2**32] for index in range(16)]
        for index, byte in enumerate(block):
            self.ram[((value & ~1) + index) % 2**32] = byte ^ 0xFF
        self.target = ((value & ~1) + 16) % 2**32
