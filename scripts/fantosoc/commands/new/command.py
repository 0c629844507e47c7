"""Writes a manifest for an existing unit or system, or an example named after its folder."""

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from fantosoc.catalog.manifest import MANIFEST_NAME
from fantosoc.commands.new import existing, existing_system, system_file
from fantosoc.errors import BadInput
from fantosoc.support import files, folders, progress
from fantosoc.support.resources import package_file

_SHARED_FILES = ("fantosoc.toml", "model.py", "kernel.h", "plain.c", "custom.c", "demo.c")
_MULTICYCLE_LATENCY = 4
_MAX_PREFIX_LENGTH = 16


def _prefix(folder: Path) -> str:
    """Make a name that C, Verilog and VHDL all accept."""
    plain = unicodedata.normalize("NFKD", folder.resolve().name).encode("ascii", "ignore").decode()
    words = re.sub(r"[^a-z0-9]+", "_", plain.lower()).lstrip("_0123456789")
    return words[:_MAX_PREFIX_LENGTH].rstrip("_") or "my"


def _contents(prefix: str, vhdl: bool, multicycle: bool) -> dict[str, str]:
    suffix = ".vhd" if vhdl else ".sv"
    templates = {name: name for name in _SHARED_FILES}
    templates[f"unit{suffix}"] = ("multicycle" if multicycle else "combinational") + suffix
    values = {
        "name": prefix,
        "NAME": prefix.upper(),
        "rtl": f"unit{suffix}",
        "latency": str(_MULTICYCLE_LATENCY if multicycle else 0),
    }
    return {
        name: re.sub(
            r"@(\w+)@",
            lambda field: values[field[1]],
            files.read_text(package_file(f"commands/new/example/{template}.in")),
        )
        for name, template in templates.items()
    }


def _describe(source: Path, folder: Path, cpu: str | None, report: Callable[[str], object]) -> Path:
    manifest = folder / MANIFEST_NAME
    if os.path.lexists(manifest) or os.path.isfile(folder):
        raise BadInput(f"{manifest if folder.is_dir() else folder} exists; choose another folder.")
    if source.suffix.lower() in system_file.SUFFIXES:
        text, table = existing_system.manifest_for(source, folder.resolve(), cpu)
        report(table)
    else:
        text = existing.manifest_for(source, folder.resolve())
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}. Choose another place.") from error
    files.write_text(manifest, text)
    return manifest


def new(
    folder: str | Path,
    *,
    vhdl: bool = False,
    multicycle: bool = False,
    source: str | Path | None = None,
    cpu: str | None = None,
    report: Callable[[str], object] = progress.notice,
) -> list[Path]:
    """Write the example of `fantosoc new`, never replacing a file. Returns those written.

    With `source`, which is `--from`, it writes only a manifest for that unit or system. `cpu` names
    one of a system's CPUs, and `report` gets the table of what became of each component.
    """
    folder = Path(folder)
    if cpu is not None and Path(source or "").suffix.lower() not in system_file.SUFFIXES:
        raise BadInput("--cpu chooses one of a system's CPUs; give --from its .qsys file.")
    if source is not None:
        if vhdl or multicycle:
            raise BadInput("--vhdl and --multicycle choose an example; leave them out with --from.")
        return [_describe(Path(source), folder, cpu, report)]
    contents = _contents(_prefix(folder), vhdl, multicycle)
    return folders.write_new(
        folder, {name: files.encode_text(text) for name, text in contents.items()}
    )
