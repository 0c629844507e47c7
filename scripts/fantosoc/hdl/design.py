"""A piece of RTL to simulate or prove."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fantosoc.errors import BadInput
from fantosoc.support import files

VERILOG_SUFFIXES = (".sv", ".v")
VHDL_SUFFIXES = (".vhd", ".vhdl")
HEADER_SUFFIXES = (".svh", ".vh")


@dataclass(frozen=True)
class Design:
    """A top module or entity, its files, all in one language, and values for its parameters."""

    top: str
    sources: tuple[Path, ...]
    parameters: Mapping[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        suffixes = {source.suffix.lower() for source in self.sources}
        languages = (VERILOG_SUFFIXES, VHDL_SUFFIXES)
        if not suffixes or not any(suffixes.issubset(language) for language in languages):
            raise BadInput(
                f"the files of {self.top} must be all Verilog ({', '.join(VERILOG_SUFFIXES)}) "
                f"or all VHDL ({', '.join(VHDL_SUFFIXES)}): {', '.join(map(str, self.sources))}"
            )
        for source in self.sources:
            if not source.is_file():
                raise BadInput(f"{source}, a file of {self.top}, does not exist")
        # Tools run in folders of their own.
        object.__setattr__(self, "sources", tuple(source.absolute() for source in self.sources))

    @property
    def is_vhdl(self) -> bool:
        return self.sources[0].suffix.lower() in VHDL_SUFFIXES

    @property
    def headers(self) -> list[Path]:
        """What `include can find: the headers that lie beside a source."""
        folders = dict.fromkeys(source.parent for source in self.sources if not self.is_vhdl)
        return [
            path
            for folder in folders
            for path in sorted(folder.iterdir())
            if path.suffix in HEADER_SUFFIXES and path.is_file()
        ]

    def _plain_names(self) -> dict[str, Path]:
        return {f"source{n}{path.suffix.lower()}": path for n, path in enumerate(self.sources)}

    def copy_into(self, folder: Path) -> list[str]:
        """Tools stumble on odd paths and byte-order marks, so they get plain copies to read."""
        for name, path in (
            {path.name: path for path in self.headers} | self._plain_names()
        ).items():
            (folder / name).write_bytes(files.encode_text(files.read_source(path) + "\n"))
        return list(self._plain_names())

    def with_real_names(self, log: str) -> str:
        """What a tool said of the copies, as said of the files themselves."""
        paths = self._plain_names()
        return re.sub(r"\bsource\d+\.\w+", lambda name: str(paths.get(name[0], name[0])), log)

    @property
    def cache_key(self) -> list[str | Path]:
        return [self.top, repr(sorted(self.parameters.items())), *self.sources, *self.headers]
