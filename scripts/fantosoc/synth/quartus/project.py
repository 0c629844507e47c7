"""The record that `build` leaves in a project's folder, and that `program` reads."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path

from fantosoc.soc.board import Board
from fantosoc.errors import BadInput
from fantosoc.soc.config import SocConfig
from fantosoc.support import files

NAME = "fantomas"  # of the Quartus project and its one revision
TOP_LEVEL = "fantomas_top"
OUTPUT_FOLDER = "output_files"
RECORD_NAME = "fantosoc-project.json"
_FORMAT = 1
_FIELD_TYPES = {
    "board": str,
    "cpu": str,
    "cache": bool,
    "units": list,
    "console": str,
    "system_id": int,
    "ram_bytes": int,
    "files": dict,
}


def default_folder(board: Board, config: SocConfig) -> Path:
    cache = "" if config.dcache_bytes else "-nocache"
    console = "-uart" if config.console == "uart" else ""
    return Path("build", f"{board.name}-{config.cpu}{cache}{console}")


@dataclass(frozen=True)
class Project:
    folder: Path
    board: str
    cpu: str
    cache: bool
    units: tuple[str, ...]
    console: str
    system_id: int
    ram_bytes: int
    files: dict[str, str]  # the SHA-256 of each file that `build` wrote, by relative path

    @classmethod
    def read(cls, folder: Path) -> "Project":
        path = folder / RECORD_NAME
        if not path.is_file():
            raise BadInput(f"{folder} holds no project; write one with `fantosoc build`.")
        damaged = BadInput(f"{path} is damaged; run `fantosoc build` into a new folder.")
        try:
            record = json.loads(files.read_text(path))
        except (ValueError, RecursionError) as error:
            raise damaged from error
        if not isinstance(record, dict) or record.get("format") != _FORMAT:
            raise damaged
        if any(type(record.get(name)) is not kind for name, kind in _FIELD_TYPES.items()):
            raise damaged
        fields = {name: record[name] for name in _FIELD_TYPES}
        fields["units"] = tuple(map(str, record["units"]))
        return cls(folder, **fields)

    def record(self) -> str:
        fields = dataclasses.asdict(self)
        del fields["folder"]
        return json.dumps({"format": _FORMAT, **fields}, indent=2) + "\n"

    def sof_files(self) -> list[Path]:
        """Quartus uses the second name when the Nios II/f has no licence."""
        names = (f"{NAME}.sof", f"{NAME}_time_limited.sof")
        return [path for name in names if (path := self.folder / OUTPUT_FOLDER / name).is_file()]

    def rename_sof_files(self, label: str) -> None:
        """Keeps them, under names that `sof` does not look for."""
        for path in self.sof_files():
            path.replace(path.with_suffix(f".{label}.sof"))

    def sof(self) -> Path:
        if not (found := self.sof_files()):
            raise BadInput(
                f"{self.folder} has not been compiled. Run `fantosoc build` without --no-compile, "
                f"or compile {NAME}.qpf in Quartus."
            )
        return max(found, key=lambda path: path.stat().st_mtime)
