"""The two ways to describe a circuit, and what they say to mistakes."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fantosoc.errors import BadInput
from fantosoc.masking import lookup, text_form
from fantosoc.models import fantomas
from masking.samples import parsed

# People keep circuit files. Add to this one; never change what is in it.
STORED = """\
# every form of statement
width 8

input a b   # two at once
input\t_c9
xor = a ^ b
and = a & b
or=a|b
not = ~a
left = a <<< 3
right = a >>> 3
up = a << 7
down = a >> 01
still = a <<< 0
flipped = a ^ 0x0F
masked = 0Xf0 & a
set = a | 0x00000003
copy = _c9
refresh = refresh a
output = refresh
output xor and or not left right up down
output still flipped masked set copy output
"""
STORED_OUTPUTS = "f9 04 fd 6a ac b2 80 4a 95 9a 90 97 11 95"

# The first bytes of the output when input, key and tweak count up. The tweak follows on the key.
KNOWN_ANSWERS = {
    "ace": "bac2cfa09d50b393",
    "ascon": "060587e2d489dd43",
    "clyde128": "14b83179cf08435a",
    "gift128": "a94af7f9ba181df9",
    "gimli": "52d821f7b6dd19e8",
    "photon256": "255e270d37e90d76",
    "pyjamask128": "08977377b22d59f0",
    "skinny128-256": "2970647b8e371275",
    "spongent160": "7c800edf9a560df7",
    "subterranean": "1212e69dfd654471",
    "xoodoo": "7633aeb55dccbf60",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_stored_file_keeps_its_meaning(tmp_path, encoding, line_end):
    (tmp_path / "stored").write_bytes(STORED.replace("\n", line_end).encode(encoding))
    circuit = lookup.find(str(tmp_path / "stored")).circuit
    assert bytes(circuit.evaluate([0x95, 0x6C, 0x11])).hex(" ") == STORED_OUTPUTS


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        ("input a; b = a & c", "'c' is not defined"),
        ("input a; b = b ^ a", "'b' is not defined"),
        ("input a; output b", "'b' is not defined"),
        ("input a; a = ~a", "already defined on line 1"),
        ("input a a", "already defined"),
        ("input a, b", "spaces, not commas"),
        ("input 1a", "is not a name"),
        ("input é", "is not a name"),
        ("input", "a statement is"),
        ("input a; b", "a statement is"),
        ("input a; width 8", "must be the first"),
        ("width 8; width 8", "must be the first"),
        ("width 0", "from 1 to 4096"),
        ("width 0x20", "decimal"),
        (f"width {'9' * 5000}", "decimal"),
        ("width 8; input a; b = a <<< 8", "from 0 to 7"),
        ("width 8; input a; b = a << a", "decimal"),
        ("width 8; input a; b = a ^ 0x100", "does not fit"),
        ("width 8; input a; b = a ^ 1", "hex with 0x"),
        ("width 8; input a; b = 0x1 ^ 0x2", "one operand"),
        ("input a; b = a + a", "unknown operator"),
        ("input a; b = a ^ a ^ a", "one whole operation"),
        ("input a; b =", "one whole operation"),
    ],
)
def test_a_malformed_circuit_gets_its_line_and_cause(statements, cause):
    with pytest.raises(BadInput, match=rf"^sample:{statements.count(';') + 1}: .*{cause}"):
        parsed(statements)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.integers(0, len(STORED)), st.integers(0, 6), st.text("a0x9=^&<>~# \n\0²", max_size=4))
def test_a_damaged_file_is_read_or_refused(start, length, inserted):
    try:
        circuit = text_form.parse(STORED[:start] + inserted + STORED[start + length :], "file")
    except BadInput as error:
        assert re.match(r"file:\d+: ", str(error))
    else:
        outputs = circuit.evaluate([circuit.ones] * len(circuit.inputs))
        assert all(0 <= word <= circuit.ones for word in outputs)


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_known_answers(lab, name):
    cipher = lab.catalog.ciphers[name]
    key, block = bytes(range(cipher.key_bytes)), bytes(range(cipher.block_bytes))
    output = cipher.model.loaded.encrypt(key, block, bytes(range(16, 16 + cipher.tweak_bytes)))
    assert output.hex().startswith(KNOWN_ANSWERS[name])


def test_the_description_of_fantomas_matches_its_model():
    source, description = random.Random(1), lookup.find("fantomas").description
    for key, block in ((source.randbytes(16), source.randbytes(16)) for _ in range(5)):
        assert description.encrypt(key, block) == fantomas.encrypt(key, block)


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("return [x[0] if x[1] else x[1]] * 2", 4, "secret"),
        ("return [x[0] ^ (x[1] == 0)] * 2", 4, "secret"),
        ("return [x[x[0]]] * 2", 4, "secret"),
        ("return [x[0] + x[1]] * 2", 4, "unsupported operand"),
        ("return [x[0] << x[1]] * 2", 4, "public integer"),
        ("return [x[0] ^ 0x100] * 2", 4, "does not fit"),
        ("return [x[0].permute([0] * 8)] * 2", 4, "each of 0 to 7 once"),
        ("return [x[0] ^", 4, "SyntaxError"),
        ("for _ in rounds(range(2), x): x = [~x[1], x[0]]", 4, "in place"),
        ("return x[:1]", 2, "2 words"),
        ("return [x[0], 0]", 2, "only words"),
    ],
)
def test_a_faulty_description_gets_its_line_and_cause(tmp_path, body, line, cause):
    head = "from fantosoc.masking import *\n@describe(width=8, state=2)\ndef toy(x):\n"
    (tmp_path / "toy.py").write_text(f"{head}    {body}\n")
    with pytest.raises(BadInput, match=rf"toy\.py:{line}: .*{cause}"):
        lookup.find(str(tmp_path / "toy.py"))
