"""A cable to a simulated SoC."""

from fantosoc.targets.simulator import Stop


class Cable:
    """A console that, like a board's, knows nothing of what the CPU does. It can damage bytes."""

    def __init__(self, simulator):
        self.simulator = simulator
        self.damage = lambda content: content
        self.sent = []

    def allow(self, cycles):
        pass

    def send(self, content):
        self.sent.append(content)
        self.simulator.send(self.damage(content))

    def receive(self):
        deadline = self.simulator.cycles + 1_000_000
        while self.simulator.cycles < deadline:
            stop = self.simulator.run(10_000)
            if (output := self.simulator.receive()) or stop is Stop.STARVED:
                return output
        return b""
