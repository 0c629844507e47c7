"""The keys of a manifest. This one declaration validates them, and generates their reference."""

from typing import Annotated, Any, Literal

from fantosoc.support.schema import NOT_EMPTY, Entry, between, matching
from fantosoc.units.unit import MAX_LATENCY, MAX_SPAN

FORMAT = 1
MAX_NAME_LENGTH = 40
MAX_SHARES = 10
MAX_ARGUMENT_BYTES = 1 << 17
MAX_STACK_BYTES = 1 << 25

_C_NAME = r"[A-Za-z_]\w*"
_NAME_RULE = "`name` must be lower-case letters, digits, - and _, a letter first"
_DEFINE_RULE = '{value!r} in `defines` must be like "NAME" or "NAME=VALUE"'
_SIZE_RULE = '`{key}` must be a number, or "bytes" for the length of the message'

CName = Annotated[str, matching(f"({_C_NAME})?", "`{key}` must be a name in C")]
HdlName = Annotated[
    str, matching(_C_NAME, "`{key}` must be the name of a module or an instruction")
]
Define = Annotated[str, matching(rf"{_C_NAME}(\([\w, ]*\))?(=.*)?", _DEFINE_RULE)]
Names = Annotated[list[str], NOT_EMPTY]
MessageLength = Annotated[str, matching("bytes", _SIZE_RULE)]
Size = Annotated[int, between(1, MAX_ARGUMENT_BYTES)] | MessageLength
Cycles = Annotated[int, between(0, 1000)]
AddressUnits = Literal["words", "symbols"]
OutputSize = (
    Annotated[int, between(1, MAX_ARGUMENT_BYTES)]
    | Annotated[str, matching("bytes|size_t", f'{_SIZE_RULE}, or "size_t"')]
)
Shares = Annotated[int, between(1, MAX_SHARES)]


class NamedEntry(Entry, kw_only=True):
    name: Annotated[str, matching("[a-z][a-z0-9_-]*", _NAME_RULE)]
    summary: str = ""


class UnitEntry(NamedEntry, kw_only=True):
    rtl: Names
    """its files, packages first: all Verilog (`.sv`, `.v`) or all VHDL (`.vhd`, `.vhdl`)"""
    top: HdlName | None = None
    """the module or entity. Default: its name; `Cfu` for a CFU"""
    interface: str = "nios2"
    """Intel's [ports](instructions.md#ports), `"cfu"` for CFU-Playground's, or `"avalon"` for a
    [memory-mapped unit](instructions.md#accelerators)"""
    ports: dict[str, Any] = {}
    """the roles of ports whose names do not show them: `ports = { dataa = "x", result = "y" }`.
    Default: found by name"""
    model: str | None = None
    """a [function](#models) `(n, dataa, datab)` that returns the 32-bit result, or `None` for any
    result or none at all. Without one, the unit's results
    are not compared"""
    opcodes: int | None = None
    """how many operations the port `n` selects between: up to 128, or 256 with `first_opcode = 0`.
    For a CFU, how many function IDs it takes, from 0. Default: 1; 1,024 for a CFU"""
    latency: Annotated[int, between(0, MAX_LATENCY)] | None = None
    """the most clock edges from `start` to the result; 0 is combinational. For a CFU it is only an
    upper bound. Default: 0; 64 for a CFU"""
    variable_latency: bool = False
    """the operands may change the latency. A secret operand is then a timing leak"""
    stateful: bool = False
    """it keeps state between instructions. The model is then a class whose instances are called"""
    mask_generator: str = ""
    """the register that holds the state of its own mask generator. A
    proof of masking assumes that what the generator gives is uniform"""
    parameters: dict[str, Any] = {}
    """values for the top's parameters or generics:
    `parameters = { WIDTH = 16, POLY = "16'h8005" }`. Default: the RTL's own"""
    include_dirs: list[str] = []
    """more folders in which to look for included files and data files"""
    defines: list[Define] = []
    """Verilog macros, as `"NAME"` or `"NAME=value"`"""
    data: list[str] = []
    """data files whose names the RTL computes, or that are not at the path that the RTL gives"""
    operands: Annotated[int, between(0, 2)] | None = None
    """how many the C macro takes. Default: as the ports"""
    ci_name: HdlName | None = None
    """what follows `ALT_CI_` in the C macro's name. Default: `NAME_0`"""
    first_opcode: Annotated[int, between(0, 255)] | None = None
    """a multiple of `opcodes` rounded up to a power of two. Below 128, it displaces any of our
    units that is in the way. Default: the lowest free from 128"""
    major_opcode: Literal["custom-0", "custom-1", "custom-2", "custom-3"] = "custom-0"
    """its [encoding](instructions.md#ports) on RISC-V. In any but the first, its
    function IDs start at the lowest free one, or at `first_opcode`"""
    immediate: bool = False
    """on RISC-V it is I-type: the second operand is the immediate, and `funct3` selects among up
    to 8 operations"""
    id_bit: int | None = None
    """its bit in the system ID. Default: the lowest free"""
    base: Annotated[int, between(0, 0xFFFF_FFFF)] | None = None
    """this and the keys below are for Avalon. Its address, a multiple of its span; bit 31 is
    ignored. Default: the first free 16 MiB from `0x20000000`"""
    span: Annotated[int, between(4, MAX_SPAN)] | None = None
    """how many bytes it takes, a power of two. Default: all that its `address` reaches"""
    irq: Annotated[int, between(3, 30)] | None = None
    """the line of its interrupt. Default: the lowest free from 16"""
    read_wait_time: Cycles = 1
    """Avalon's `readWaitTime`, in cycles. It and the next three are ignored with `waitrequest`"""
    write_wait_time: Cycles = 0
    """Avalon's `writeWaitTime`"""
    setup_time: Cycles = 0
    """Avalon's `setupTime`"""
    hold_time: Cycles = 0
    """Avalon's `holdTime`"""
    read_latency: Cycles = 0
    """Avalon's `readLatency`, which is ignored with `readdatavalid`"""
    address_units: AddressUnits = "words"
    """what its `address` counts; `"symbols"` are bytes"""
    address_alignment: Literal["dynamic", "native"] = "dynamic"
    """`"native"` puts each word of a slave narrower than 32 bits at a multiple of 4"""
    master_address_units: AddressUnits = "symbols"
    """what the address of its masters counts; or `"words"`"""
    conduits: dict[str, Any] = {}
    """ports that have no role, and what each input is tied to: a number, `"clk"`, `"reset"` or
    `"reset_n"`. Default: 0, with a warning"""
    busy_time: Annotated[int, between(0, MAX_LATENCY)] = 0
    """the most cycles for which it works on after a transfer. `check` waits so long before it
    compares the unit with its model"""


class AlgorithmEntry(NamedEntry, kw_only=True):
    directions: Names | None = None
    """the operations that it has: `encrypt` and `decrypt`; `hash`; `keypair`, `enc` and `dec`;
    `keypair`, `sign` and `open`; or `call`. Default: all"""
    vectors: list[str] | str = []
    """a [file of known answers](functions.md#test-vectors), or a list of files, checked as well"""
    baseline: str = ""
    """the implementation that speed-ups are measured against. Without one, `check` takes the first
    that needs no unit"""


class CipherEntry(AlgorithmEntry, kw_only=True):
    block_bytes: Annotated[int, between(1, 256)]
    """the size of a block, which for CBC and CTR is a multiple of 4"""
    key_bytes: Annotated[int, between(0, 256)]
    """the size of the key"""
    tweak_bytes: Annotated[int, between(0, 256)] = 0
    """the size of the tweak"""
    modes: Names | None = None
    """`ecb`, `cbc`, `ctr`. Default: all"""
    model: str
    """a [module](#models) with `encrypt(key, block)` and `decrypt(key, block)`, on bytes. A tweak
    comes as `tweak=`"""


class ArgumentEntry(Entry, kw_only=True):
    name: Annotated[str, matching(_C_NAME, "`name` must be a name in C")]
    """how messages, cases and the model call it"""
    secret: Size | None = None
    """it is a pointer to so many secret bytes, which the function reads. Here and below, `"bytes"`
    is the length of the message, which `--bytes` sets"""
    public: Size | None = None
    """it is a pointer to so many public bytes, which the function reads"""
    output: OutputSize | None = None
    """it is a pointer to so many bytes, which the function writes; or with `"size_t"`, to one
    `size_t` of the target's width"""
    value: int | MessageLength | None = None
    """it is this integer, as wide as a pointer"""
    in_place: bool = False
    """the function also writes the `secret` or `public` bytes"""
    by_value: bool = False
    """the function takes the 1, 2, 4 or 8 `secret` or `public` bytes as an unsigned integer"""
    bits: int | None = None
    """64, for a `value` that C takes as a `uint64_t` or an `unsigned long long`"""
    overlaps: str = ""
    """the input whose buffer this `output` may share, which `leak timing` and `check` then try"""
    public_ranges: list[tuple[int, int]] = []
    """the bytes of a `secret` argument that are public, each range from its start to before its
    end: `[[32, 36]]`"""
    shares: Shares = 1
    """its bytes are so many Boolean [shares](power.md#the-window), one after the other"""
    share_of: str = ""
    """it is one more Boolean share of that earlier argument"""


class FunctionEntry(AlgorithmEntry, kw_only=True):
    api: str | None = None
    """`"crypto_aead"`, `"crypto_hash"`, `"crypto_kem"` or `"crypto_sign"`: that SUPERCOP interface,
    with the sizes of the implementation's `api.h`"""
    symbol: CName = ""
    """the C function. Default: required without `api`"""
    args: list[ArgumentEntry] = []
    """its [arguments](#arguments), in order. Default: required without `api`"""
    returns: str | None = None
    """or `"int"`, `"bool"`, `"uint8_t"`, `"uint16_t"`, `"uint32_t"`, `"uint64_t"`.
    Default: `"void"`"""
    inputs: str | None = None
    """a JSON file of cases, or a Python function that makes them; not with `api`.
    Default: random bytes"""
    model: str | None = None
    """a [Python reference](functions.md#references)"""
    reference: str = ""
    """the implementation that the others must match. With neither this nor `model`, each is
    compared with its own sources, built for the host"""
    random_bytes: Annotated[int, between(0, MAX_ARGUMENT_BYTES)] | None = None
    """the size of the secret input `coins`, which [`randombytes`](functions.md#random-numbers)
    hands out. Default: 64 for a KEM or a signature, else 0"""


class ImplEntry(NamedEntry, kw_only=True):
    cipher: str | None = None
    """what it implements: one of ours, or from any folder in use. Default: this or `function`"""
    function: str | None = None
    """the same, for a `[[function]]`. Default: this or `cipher`"""
    sources: Names
    """C or assembly files, or globs such as `"opt32/*.c"` and `"src/**/*"`, which take only `.c`,
    `.S` and `.s`. For a cipher they export [the interface](functions.md#a-block-cipher), with
    `IMPL_NAME` as `cipher_name`. Or one `.py` [description](masking.md#python-descriptions), for
    which the defaults are 2 shares, from 1 to 10, and our tuned `cflags`"""
    exclude: list[str] = []
    """files or globs to leave out of `sources`"""
    include_dirs: list[str] = []
    """more folders in which to look for headers"""
    defines: list[Define] = []
    """macros, as `"NAME"` or `"NAME=value"`"""
    directions: Names | None = None
    """the operations that it offers. Commands skip the others. Default: all of its function's"""
    modes: Names | None = None
    """the modes that it offers. Default: all of its cipher's"""
    prefix: CName | None = None
    """what comes before a function's symbols and `CRYPTO_` macros, as in PQClean.
    Default: found in `api.h`"""
    header: str | None = None
    """the header that gives the `CRYPTO_` sizes of an `api`.
    Default: `api.h`, beside the sources or in `include_dirs`"""
    sizes: dict[str, Annotated[int, between(0, 1 << 24)]] = {}
    """the sizes of an `api`, in place of that header's: `sizes = { PUBLICKEYBYTES = 1184 }`"""
    constant_time: Literal["yes", "no", "heuristic"]
    """the claim: `"yes"`, `"no"` or `"heuristic"`. `check` fails if a `"yes"` leaks"""
    units: list[str] = []
    """the units that it needs, built in or from a folder"""
    cpus: list[str] | None = None
    """`vexriscv`, `nios2` (which includes `nios2f`), `host`.
    Default: all; not `host` with `units`"""
    isa: str | None = None
    """the least [instruction set](hardware.md#risc-v-extensions) that it needs, such as
    `"rv32im_zbkb"`. It then runs on `vexriscv` only. Default: no extension"""
    cflags: dict[str, Any] = {}
    """a list for each CPU, added after `-O2`: `cflags.nios2 = ["-O3"]`. Or the name of a preset in
    `sw/catalog.toml`: `cflags.nios2 = "as-written"`"""
    cpu_features: list[str] = []
    """what `host` must have to run it, as `/proc/cpuinfo` names it (`neon` on either Arm). Put any
    flag that the compiler needs for it in `cflags.host`"""
    batch_blocks: Annotated[int, between(1, 512)] = 32
    """the most blocks that it takes at once, so that `leak timing` reaches that code"""
    declassify: list[str] | str = []
    """lines on which a branch or an address may depend on a secret, as `"ref/indcpa.c:138"` or
    `"ref/indcpa.c:138-140"`; see [Leakage](leakage.md#declaring-a-value-public)"""
    secret_globals: list[str] = []
    """the objects in its sources that are secret, such as `["device_key"]`"""
    assume_unreachable: list[str] | str = []
    """lines that no input can reach, as `"parse.c:40-52"`; see [Leakage](leakage.md#paths)"""
    stack_bytes: Annotated[int, between(256, MAX_STACK_BYTES)] | None = None
    """the room for its stack, for each share.
    Default: 4,096 for a cipher, 32,768 for a KEM, 65,536 for a signature, else 8,192. With a larger
    `--ram`, a function gets half of that, up to 192 KiB"""
    heap_bytes: Annotated[int, between(256, MAX_STACK_BYTES)] = 16_384
    """the room for `malloc` on a soft CPU, if it calls that"""
    shares: Shares | None = None
    """how many shares masked code uses without `--shares`.
    Default: the most that an argument has, or 1"""
    min_shares: Shares | None = None
    """the fewest that `--shares` may ask for. C gets the number as `SHARES`. Default: `shares`"""
    max_shares: Shares | None = None
    """the most that `--shares` may ask for. Default: `shares`"""
    order: Annotated[int, between(1, MAX_SHARES - 1)] | None = None
    """the highest order of attack that its masking claims to withstand.
    Default: its shares less one"""
    leakage_model: Literal["value", "value+transition"] = "value+transition"
    """the [models](power.md#models) in which it claims to be secure. With other shares or another
    `rng` than its own it claims `"value"`, unless it has `harden`"""
    harden: bool | None = None
    """`true` [hardens](masking.md#hardening) its assembly at every build for a soft CPU.
    Default: `true` if generated"""
    window: list[CName] = []
    """the functions whose calls are the [window](power.md#the-window) of `leak power`.
    Default: the marks in its code"""
    key_shared: bool = True
    """`false` says that the masking leaves the key out by design. [`leak power`](power.md#the-test)
    then reports that, and varies the key only on request"""
    rng: str | None = None
    """the random number generator that supplies the masks without `--rng`: `"fast"`, `"slow"` or
    `"drbg"`. Default: `"fast"` if masked, else `"none"`"""


class ComponentEntry(NamedEntry, kw_only=True):
    kind: str
    """one of [these](../scripts/fantosoc/commands/new/README.md#components)"""
    base: Annotated[int, between(0, 0xFFFF_FFFF)] | None = None
    """its address, or an instruction's first opcode. Default: one from `0x30000000`"""
    span: Annotated[int, between(1, 1 << 32)] | None = None
    """the bytes of a memory, or the bytes or opcodes of what is left out. Default: by its kind"""
    irq: Annotated[int, between(3, 30)] | None = None
    """the line of its interrupt"""
    parameters: dict[str, Any] = {}
    """its kind's parameters, under Intel's names"""


class Manifest(Entry, kw_only=True):
    unit: list[UnitEntry] = []
    cipher: list[CipherEntry] = []
    function: list[FunctionEntry] = []
    impl: list[ImplEntry] = []
    component: list[ComponentEntry] = []
    uses: list[str] = []  # other folders, whose implementations then run only if they are named
    format: int = FORMAT


class Index(Entry, kw_only=True):
    """The file sw/catalog.toml, which lists our own manifests."""

    folders: list[str]
    presets: dict[str, list[str]]
