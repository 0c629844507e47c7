"""Copies of the toy folders in tests/cases/functions, to change at will."""

import runpy
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "cases/functions"
MANIFEST = "fantosoc.toml"
HOST = ("--cpu", "host")
AEAD = runpy.run_path(str(CASES / "aead/model.py"))


class Folder:
    def __init__(self, path):
        self.path, self.flag = path, f"--with={path}"

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new, 1))
        return self

    def function_key(self, line, name=""):
        """Adds a line to the [[function]] of this name, or to the first."""
        start = "[[function]]\n" + f'name = "{name}"\n' * bool(name)
        return self.edit(MANIFEST, start, f"{start}{line}\n")

    def impl_key(self, line):
        return self.edit(MANIFEST, "[[impl]]\n", f"[[impl]]\n{line}\n")

    def add_impl(self, name, function, sources, more=""):
        with (self.path / MANIFEST).open("a") as file:
            file.write(
                f'[[impl]]\nname = "{name}"\nfunction = "{function}"\nsources = ["{sources}"]\n'
                f'constant_time = "yes"\n{more}\n'
            )
        return self

    def write(self, name, text):
        (self.path / name).write_bytes(text.encode())
        return self.path / name


@pytest.fixture
def toy(tmp_path):
    return lambda kind: Folder(Path(shutil.copytree(CASES / kind, tmp_path / f"my földer {kind}")))


def lwc_text(lengths=(0, 1, 9)):
    """A known-answer file for the toy AEAD. Each case takes seven lines."""
    key, nonce, text = bytes(range(16)), bytes(range(12)), ""
    for count, length in enumerate(lengths, 1):
        plaintext, ad = bytes(at % 256 for at in range(length)), bytes(range(count))
        fields = {"Key": key, "Nonce": nonce, "PT": plaintext, "AD": ad}
        fields["CT"] = AEAD["encrypt"](key, nonce, ad, plaintext)
        lines = "".join(f"{name} = {value.hex().upper()}\n" for name, value in fields.items())
        text += f"Count = {count}\n{lines}\n"
    return text
