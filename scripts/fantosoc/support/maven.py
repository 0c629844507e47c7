"""Fetches pinned jars from Maven Central, or from where the user's Maven settings point."""

import hashlib
import http.client
import urllib.request
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from fantosoc.errors import BadInput, ToolMissing
from fantosoc.support import files, process
from fantosoc.support.cache import cached
from fantosoc.support.progress import Progress

CENTRAL = "https://repo.maven.apache.org/maven2"
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 18
_MOST_BYTES = 1 << 26


def _settings() -> ElementTree.Element:
    path = Path.home() / ".m2/settings.xml"
    try:
        return ElementTree.fromstring(files.read_bytes(path) if path.is_file() else "<settings/>")
    except ElementTree.ParseError as error:
        raise BadInput(f"{path} is not valid XML ({error}); mend it, or move it.") from error


def _repository(settings: ElementTree.Element) -> str:
    for mirror in settings.iterfind("{*}mirrors/{*}mirror"):
        mirrored = {name.strip() for name in mirror.findtext("{*}mirrorOf", "").split(",")}
        if mirrored & {"central", "*", "external:*"} and "!central" not in mirrored:
            return mirror.findtext("{*}url", "").strip().rstrip("/")
    return CENTRAL


def _local_repository(settings: ElementTree.Element) -> Path:
    folder = settings.findtext("{*}localRepository", "").strip() or "~/.m2/repository"
    return Path(folder.replace("${user.home}", "~")).expanduser()


def _download(url: str) -> bytes:
    content = bytearray()
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
        while len(content) < _MOST_BYTES and (chunk := reply.read(_CHUNK_BYTES)):
            process.check_cancelled()
            content += chunk
    return bytes(content)


def _jar(coordinates: str, sha256: str) -> Path:
    group, artifact, version = coordinates.split(":")
    relative = Path(*group.split("."), artifact, version, f"{artifact}-{version}.jar")

    def fetch(folder: Path) -> None:
        settings = _settings()
        local = _local_repository(settings) / relative
        try:
            url = f"{_repository(settings)}/{relative}"
            content = local.read_bytes() if local.is_file() else _download(url)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise ToolMissing(
                f"cannot fetch {coordinates} from Maven Central ({error}). Check the network, "
                f"name a mirror in ~/.m2/settings.xml, or put the jar at {local}."
            ) from error
        if hashlib.sha256(content).hexdigest() != sha256:
            advice = f"delete {local}" if local.is_file() else "try again, or use another mirror"
            raise ToolMissing(f"{relative.name} does not have its pinned SHA-256; {advice}.")
        (folder / relative.name).write_bytes(content)

    return cached("jar", [coordinates, sha256], fetch) / relative.name


def jars(digests: Mapping[str, str]) -> dict[str, Path]:
    """Each jar's path in the cache. `digests` gives its SHA-256 by GROUP:ARTIFACT:VERSION."""
    paths = {}
    with Progress("Fetching jars", len(digests)) as progress:
        for coordinates, sha256 in digests.items():
            paths[coordinates] = _jar(coordinates, sha256)
            progress.advance()
    return paths
