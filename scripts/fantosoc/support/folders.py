"""Writes a new folder, whole or not at all."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from fantosoc.errors import BadInput


def fill(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write all the files as drafts, and only then move them into the folder, in their order."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    # A folder that exists may be somebody's working directory, so it is filled, not replaced.
    exists = folder.exists()
    with TemporaryDirectory(
        dir=folder if exists else folder.parent, prefix=".fantosoc-"
    ) as scratch:
        draft = Path(scratch, "draft")
        for name, content in contents.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if not exists:
            draft.rename(folder)
            return
        for entry in dict.fromkeys(Path(name).parts[0] for name in contents):
            (draft / entry).rename(folder / entry)


def check_new(folder: Path) -> None:
    """Accept a folder that is absent, or that holds only hidden files such as .git."""
    if folder.exists() and (
        not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())
    ):
        raise BadInput(f"{folder} exists and is not an empty folder; choose another name.")


def write_new(folder: Path, contents: Mapping[str, bytes]) -> list[Path]:
    try:
        check_new(folder)
        fill(folder, contents)
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}. Choose another place.") from error
    return [folder / name for name in contents]
