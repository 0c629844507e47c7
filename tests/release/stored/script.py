"""A user's script, on the documented Python names."""

import io

import fantosoc
from fantosoc.masking import Word, box, describe, rounds
from fantosoc.models import fantomas
from fantosoc.soc.config import SocConfig

KEY, IV = bytes(range(1, 17)), bytes(16)

with fantosoc.open_lab(cflags="-O2") as lab:
    seen = []
    (row,) = fantosoc.bench(lab=lab, impl="lbox", mode="ctr", bytes=64, on_row=seen.append)
    assert seen == [row] and type(row) is dict and row["verified"] and not lab.skipped
    (profiled,) = fantosoc.profile(lab=lab, impl="lbox", mode="ctr", bytes=64)
    assert sum(profiled["causes"].values()) == row["cycles"]
    assert "verilator" in lab.tool_versions()
    one_block = {"impl": "table", "mode": "ecb", "direction": "encrypt"}
    (timing,) = fantosoc.leak_timing(lab=lab, quick=True, seed=1, **one_block)
    assert timing["leaks"] is True and timing["findings"][0]["line"]
    verdict = fantosoc.verify("vectors.json", lab=lab, cpu="host", impl="table")
    assert verdict and verdict.passed and verdict.rows[0]["right"]

assert {"table", "parity"} < {row["impl"] for row in fantosoc.implementations(cipher="fantomas")}
assert fantosoc.mask_check("gadget.circuit")["verdict"] == "secure"
text, emitted = fantosoc.mask_emit("gadget.circuit", shares=3)
assert text and emitted["shares"] == 3

block = fantosoc.encrypt(IV, mode="ecb", key=KEY, pad=False)
assert block == fantomas.encrypt(KEY, IV)
plain = io.BytesIO()
assert fantosoc.decrypt_file("message.cbc", plain, mode="cbc", key=KEY.hex(), iv=IV)["impl"]
assert plain.getvalue() == b"attack at dawn"

config = SocConfig("nios2", (), core_parameters=(("FlushCycles", 5),))
assert (config.cpu, config.cache, config.system_id) == ("nios2", True, 0xFA100000)
assert all(map(callable, (Word, box, describe, rounds, fantosoc.show_progress, fantosoc.area)))
assert all(map(callable, (fantosoc.leak_attack, fantosoc.leak_power, fantosoc.check_folder)))

try:
    fantosoc.bench(impl="lbocks")
except fantosoc.BadInput as error:
    assert isinstance(error, fantosoc.FantosocError)
    print("status", error.exit_status)
