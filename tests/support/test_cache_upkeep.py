"""The build cache mends itself, names a disk that cannot hold it, and stays within its limit."""

import errno
import os
import pwd
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from fantosoc.errors import BadInput, ToolMissing
from fantosoc.support import cache_record
from fantosoc.support.cache import cached

CONTENT = b"product" * 100
USER = """
import sys
from fantosoc.support.cache import cached
def build(folder):
    (folder / "product").write_bytes(bytes(600_000))
print(cached("kind", [sys.argv[1]], build), flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("FANTOSOC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write_program(folder):
    (folder / "product").write_bytes(CONTENT)
    (folder / "product").chmod(0o755)


def used_by_a_finished_run(key, days_ago=0):
    command = [sys.executable, "-c", USER, key]
    entry = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    when = time.time() - days_ago * 86400
    os.utime(entry.strip(), (when, when))
    return entry.strip()


@pytest.mark.parametrize(
    "damage",
    [
        lambda product: product.write_bytes(CONTENT[:10]),
        lambda product: product.write_bytes(b""),
        lambda product: (product.write_bytes(bytes(len(CONTENT))), os.utime(product, (1, 1))),
        lambda product: product.unlink(),
        lambda product: product.chmod(0o644),
        lambda product: [path.unlink() for path in product.parent.iterdir()],
        lambda product: product.with_name(cache_record.NAME).write_text("{"),
    ],
)
def test_damaged_entry_is_built_again(damage):
    damage(cached("kind", ["key"], write_program) / "product")
    product = cached("kind", ["key"], write_program) / "product"
    assert (product.read_bytes(), os.access(product, os.X_OK)) == (CONTENT, True)
    assert cached("kind", ["key"], pytest.fail) == product.parent


def test_input_edited_during_the_build_is_read_again(tmp_path):
    source = tmp_path / "source"
    source.write_text("old")

    def build(folder):
        (folder / "product").write_text(source.read_text())
        time.sleep(0.02)
        source.write_text("new")
        return [str(source)]

    cached("kind", ["key"], build)
    assert (cached("kind", ["key"], build) / "product").read_text() == "new"


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)),
        ToolMissing("the simulator did not build\nld: No space left on device"),
    ],
)
def test_full_disk_is_named(error):
    def build(_folder):
        raise error

    with pytest.raises(BadInput, match=r"disk is full.*FANTOSOC_CACHE"):
        cached("kind", ["key"], build)


def test_noexec_disk_is_named(monkeypatch):
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_flag=os.ST_NOEXEC))
    with pytest.raises(BadInput, match=r"noexec.*FANTOSOC_CACHE"):
        cached("kind", ["key"], write_program)


def test_missing_home_is_named(fantosoc, monkeypatch):
    for name in ("FANTOSOC_CACHE", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    outcome = fantosoc("cache")
    assert (outcome.status, "no home folder" in outcome.err) == (2, True)


def test_clean_removes_only_the_old_and_the_damaged(fantosoc, root):
    entries = [used_by_a_finished_run(key, age) for key, age in (("a", 40), ("b", 0), ("c", 0))]
    os.remove(f"{entries[1]}/product")
    outcome = fantosoc("cache", "--clean")
    assert (str(root) in outcome.out, "Builds: 0.6 MB" in outcome.out) == (True, True)
    assert list(map(os.path.exists, entries)) == [False, False, True]


def test_limit_removes_the_least_recently_used(root, monkeypatch):
    entries = [used_by_a_finished_run(key, age) for key, age in (("a", 1), ("b", 2))]
    monkeypatch.setenv("FANTOSOC_CACHE_MB", "1")
    (root / "tidy.stamp").unlink()
    cached("kind", ["key"], write_program)
    assert list(map(os.path.exists, entries)) == [True, False]


def test_limit_spares_the_compiler_strangers_and_running_commands(fantosoc, root, monkeypatch):
    entry = used_by_a_finished_run("a", days_ago=40)
    spared = [root / "nios2-gcc" / ("0" * 24), root / "photos" / ("0" * 24), root / "kind/notes"]
    for folder in spared:
        folder.mkdir(parents=True)
    monkeypatch.setenv("FANTOSOC_CACHE_MB", "0")
    command = [sys.executable, "-c", USER, "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        user.stdout.readline()
        assert fantosoc("cache", "--clean").status == 0
        assert os.path.exists(entry)
        user.kill()
    fantosoc("cache", "--clean")
    assert not os.path.exists(entry)
    assert all(folder.exists() for folder in spared)


def test_a_remembered_hash_is_forgotten_at_an_edit_that_keeps_the_size_and_time(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(cache_record, "_SETTLED_NS", -1)
    (path := tmp_path / "a.h").write_text("one")
    old, before = path.stat(), cache_record.fingerprint(str(path))
    while path.stat().st_ctime_ns == old.st_ctime_ns:
        path.write_text("two")
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert cache_record.fingerprint(str(path)) != before
