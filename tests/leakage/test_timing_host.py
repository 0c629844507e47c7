"""On the host, Valgrind follows the secrets, and statistics alone clear nothing."""

import platform
import shlex
import shutil
from pathlib import Path

import pytest

from fantosoc.commands.leakage.timing.command import leak_timing
from fantosoc.commands.leakage.timing.memcheck import FOLLOWED
from fantosoc.cores import host
from fantosoc.lab import open_lab
from fantosoc.support import tools

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="uses x86-64's instructions")

SOURCE = """#include <stdint.h>
#include <string.h>
#include "crypto_declassify.h"
uint8_t table[256] = {1, 2, 3}, device_key[4] = {9};
volatile uint32_t sink;
void f(const uint8_t *key, const uint8_t *text, uint8_t *out)
{
    for (int i = 0; i < 16; i++) out[i] = key[i] ^ text[i];
    %s
}
"""
LINE = "f.c:9"
MANIFEST = """[[function]]
name = "f"
symbol = "f"
args = [
    { name = "key", secret = 16 }, { name = "text", public = 16 }, { name = "out", output = 16 },
]
model = "model.py"

[[impl]]
name = "plain"
function = "f"
sources = ["f.c"]
constant_time = "yes"
"""
MODEL = "def f(key, text):\n    return bytes(a ^ b for a, b in zip(key, text))\n"
BRANCH = "if (key[0] & 1) sink = 1;"


@pytest.fixture
def examined(tmp_path):
    def examine(line, entry=""):
        """Return the details of each status. Statistics get too few calls to say anything."""
        for name, text in (("f.c", SOURCE % line), ("model.py", MODEL)):
            (tmp_path / name).write_text(text)
        (tmp_path / "fantosoc.toml").write_text(MANIFEST + entry)
        (row,) = leak_timing(lab=open_lab(folders=tmp_path), function="f", cpu="host", traces=2)
        (time,) = (found for found in row["coverage"] if found["what"].endswith("the time"))
        followed = [found for found in row["coverage"] if found is not time]
        assert time["status"] == "open" and row["leaks"] is not False
        details = dict.fromkeys((found["status"] for found in followed), "")
        for found in followed:
            details[found["status"]] += f"{found['what']}: {found['detail']}\n"
        return details

    return examine


def case(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("sink = table[key[3]];", ""),
        case(BRANCH, ""),
        case("sink = memcmp(key, text, 16 - (text[0] & 1)) == 0;", ""),
        case("sink = table[device_key[1]];", 'secret_globals = ["device_key"]'),
        case("uint8_t v = text[0]; crypto_classify(&v, 1); sink = table[v];", ""),
    ],
)
def test_a_leak_that_the_clock_cannot_see_is_found_with_its_line(examined, line, entry):
    found = examined(line, entry)
    assert LINE in found["failed"] and FOLLOWED not in found.get("tested", "")


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("uint8_t v = key[0] & 1; crypto_declassify(&v, 1); if (v) sink = 1;", ""),
        case(BRANCH, f'declassify = ["{LINE}"]'),
        case("if (sink == 77) sink = table[key[0]];", f'assume_unreachable = ["{LINE}"]'),
        case("sink = 99 / (text[0] + 1u);", f'declassify = ["{LINE}"]'),
    ],
)
def test_an_exception_is_assumed_with_its_line(examined, line, entry):
    found = examined(line, entry)
    assert found.keys() == {"assumed", "tested"} and LINE in found["assumed"]
    assert FOLLOWED in found["tested"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("if (text[0] == 0x17 && text[1] == 3) sink = table[key[0]];", f'unreachable = ["{LINE}"]'),
        case("sink = memcmp(key, text, 16 * (text[0] == 0x17 && text[1] == 3));", "`memcmp`, at"),
        case("sink = 99 / (key[0] + 1u);", "`declassify`"),
        case('if (sink == 77) __asm__ volatile("vpxorq %zmm9, %zmm9, %zmm9");', "AVX-512"),
    ],
)
def test_what_memcheck_cannot_see_is_open(examined, line, advice):
    assert advice in examined(line)["open"]


def test_without_valgrind_nothing_is_cleared(examined, monkeypatch):
    which = tools.shutil.which
    monkeypatch.setattr(
        tools.shutil, "which", lambda name: None if name == "valgrind" else which(name)
    )
    monkeypatch.setattr(tools.apt, "install", lambda *_: None)
    found = examined("")
    assert "memcheck" not in found.get("tested", "") and "apt-get install valgrind" in found["open"]


@pytest.mark.long
def test_sound_code_passes(tmp_path):
    for name, text in (("f.c", SOURCE % ""), ("model.py", MODEL), ("fantosoc.toml", MANIFEST)):
        (tmp_path / name).write_text(text)
    lab = open_lab(folders=tmp_path)
    rows = (leak_timing(lab=lab, function="f", cpu="host", quick=True)[0] for _ in range(3))
    assert any(row["leaks"] is False for row in rows)  # noise can leave one run inconclusive


@pytest.mark.long
@pytest.mark.parametrize("released", ["&verdict, sizeof verdict", "tag, sizeof tag"])
def test_a_decryption_may_release_only_its_verdict(tmp_path, released):
    source = shutil.copytree(Path(__file__).with_name("sealed"), tmp_path / "sealed") / "sealed.c"
    old = "    if (verdict) {"
    source.write_text(source.read_text().replace(old, f"crypto_declassify({released});\n{old}"))
    lab = open_lab(folders=source.parent)
    (row,) = leak_timing(lab=lab, cpu="host", function="sealed", operation="decrypt", traces=2)
    failed = {found["what"] for found in row["coverage"] if found["status"] == "failed"}
    assert failed == ({"only the verdict is released"} if "tag" in released else set())


@pytest.mark.full
@pytest.mark.skipif(not {"avx2", "gfni"} <= host.features(), reason="this CPU lacks GFNI")
def test_our_gfni_block_is_followed_once_its_instruction_is_plain_c():
    header = Path(__file__).parents[1] / "host/c/plain_gfni.h"
    lab = open_lab(cflags=shlex.join(["-include", str(header)]))
    rows = leak_timing(lab=lab, cpu="host", impl="avx2-gfni", mode="cbc", traces=2)
    followed = [found for row in rows for found in row["coverage"] if found["what"] == FOLLOWED]
    assert [found["status"] for found in followed] == ["tested", "tested"]
