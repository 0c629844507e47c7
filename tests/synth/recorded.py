"""Runs Tcl files under tclsh with recording stand-ins, and gathers what they declare."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

QUARTUS = Path(__file__).parent / "quartus"


def calls(path, ports=()):
    """The arguments of every call, by command."""
    result = subprocess.run(
        ["tclsh", QUARTUS / "recorder.tcl", path],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PORTS": " ".join(ports)},
    )
    assert result.returncode == 0, result.stderr
    found = defaultdict(list)
    for call in result.stdout.split("\x1e")[:-1]:
        command, *arguments = call.split("\x1f")
        found[command].append(arguments)
    return found


class System:
    """A Platform Designer system. Naming what has not been added is a KeyError."""

    def __init__(self, script):
        self.calls = calls(script)
        self.kinds = dict(self.calls["add_instance"])
        self.parameters = {name: {} for name in self.kinds}
        for name, parameter, value in self.calls["set_instance_parameter_value"]:
            self.parameters[name][parameter] = value
        self.connections = {tuple(ends): {} for ends in self.calls["add_connection"]}
        for ends, parameter, value in self.calls["set_connection_parameter_value"]:
            self.connections[tuple(ends.split("/"))][parameter] = value
        self.exports = {name: inner for name, _, inner in self.calls["set_interface_property"]}

    def reached_from(self, start, parameter):
        return {
            end: int(parameters[parameter], 0)
            for (origin, end), parameters in self.connections.items()
            if origin == start
        }


class Settings:
    """A .qsf file."""

    def __init__(self, path):
        found = calls(path)
        self.globals = [(name, value) for _, name, value in found["set_global_assignment"]]
        self.pins = {
            port: pin.removeprefix("PIN_") for pin, _, port in found["set_location_assignment"]
        }
        self.standards = {
            port: value
            for _, name, value, _, port in found["set_instance_assignment"]
            if name == "IO_STANDARD"
        }

    def files(self, *kinds):
        return [value for name, value in self.globals if name in kinds]
