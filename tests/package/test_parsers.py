import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fantosoc.catalog.manifest import read_catalog
from fantosoc.errors import BadInput
from fantosoc.soc import protocol
from fantosoc.support.files import parse_hex

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
lines = st.builds(
    protocol.Line,
    st.sampled_from(["result", "exit"]),
    st.dictionaries(st.sampled_from(["data", "cycles"]), st.binary(max_size=9).map(bytes.hex)),
)


@seeded
@given(st.binary(), st.sampled_from(["", " ", ":", "\r\n", ", 0x"]), st.booleans())
def test_hex_in_any_dress(content, separator, upper):
    text = separator.join(f"{byte:02x}" for byte in content)
    assert parse_hex(text.upper() if upper else text) == content


@seeded
@given(lines, st.data())
def test_any_changed_character_spoils_a_line(line, data):
    text = bytearray(line.encode())
    assert protocol.decode(bytes(text)) == line
    text[data.draw(st.integers(0, len(text) - 2))] ^= data.draw(st.integers(1, 255))
    assert protocol.decode(bytes(text)) is None


@seeded
@given(st.lists(lines | st.text("@F1 x\n", max_size=9).map(str.encode)), st.integers(1, 20))
def test_splitter_loses_nothing_however_bytes_arrive(items, size):
    stream = b"".join(item if isinstance(item, bytes) else item.encode() for item in items) + b"\n"
    splitter = protocol.Splitter()
    found = [i for at in range(0, len(stream), size) for i in splitter.feed(stream[at : at + size])]
    assert [i for i in found if not isinstance(i, bytes)] == [
        i for i in items if not isinstance(i, bytes)
    ]
    assert b"".join(i if isinstance(i, bytes) else i.encode() for i in found) == stream


CIPHER = '[[cipher]]\nname = "toy"\nblock_bytes = 4\nkey_bytes = 4\nmodel = "toy"\n'
IMPL = '[[impl]]\nname = "plain"\ncipher = "toy"\nsources = ["toy.c"]\nconstant_time = "no"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CIPHER + IMPL.replace("sources", "sorces"), "did you mean 'sources'"),
        (CIPHER + IMPL.replace("toy.c", "gone.c"), "gone.c, which does not exist"),
        (CIPHER + IMPL + IMPL, "is taken"),
        (CIPHER.replace("= 4", '= "4"'), "must be a whole number"),
        (CIPHER.replace("[[cipher]]", "[cipher]"), "double brackets"),
        ("name = ", "not valid TOML"),
    ],
)
def test_manifest_mistakes(tmp_path, text, message):
    (tmp_path / "toy.c").touch()
    manifest = tmp_path / "fantosoc.toml"
    manifest.write_text(text)
    with pytest.raises(BadInput, match=message) as error:
        read_catalog([manifest])
    assert str(manifest) in str(error.value)
