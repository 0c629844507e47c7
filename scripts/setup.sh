#!/bin/sh
# Installs what `make bench` needs and PATH lacks, then .venv with the pinned PyPI packages.
# `fantosoc` installs its other tools when it first needs them; `setup.sh test` installs them now,
# with what only the tests need. PYTHON chooses the interpreter.
set -eu
cd "$(dirname "$0")/.."

give_up() {
    echo "setup: $*" >&2
    exit 3
}

# unless CHECK ARGUMENT PACKAGE...: notes the Debian packages to install, unless the check passes.
missing=
unless() {
    check=$1 argument=$2
    shift 2
    "$check" "$argument" >/dev/null 2>&1 </dev/null || missing="$missing $*"
}

on_path() { command -v "$1"; }
has_header() { g++ -E -xc++ -include "$1" /dev/null; }
python_runs() { "$python" -c "$1"; }
finds_its_headers='import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
has_libc() {
    [ -f "$("$1" -print-file-name=picolibc.specs)" ] || [ -f "$("$1" -print-file-name=libc.a)" ]
}

# The pins have wheels for Python 3.11 to 3.14, so one of those is preferred to a newer python3.
choose_python() {
    for name in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$name" -c 'import sys; sys.exit(not 11 <= sys.version_info[1] <= 14)' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    echo python3
}

install_missing() {
    [ -n "$missing" ] || return 0
    command -v apt-get >/dev/null || give_up "there is no apt here. Put on PATH your system's" \
        "equivalents of these Debian packages:$missing"
    echo "Installing the missing Debian packages:$missing"
    as_root=
    if [ "$(id -u)" -ne 0 ]; then
        command -v sudo >/dev/null || give_up "there is no sudo. As root: apt-get install$missing"
        as_root=sudo
    fi
    $as_root apt-get update -qq || echo "setup: going on with the package lists at hand" >&2
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
        $missing || give_up "apt-get could not install:$missing"
}

# A virtual environment records its own path and its Python, so it is made again if either changes.
venv_is_usable() {
    [ "$(cat .venv/location 2>/dev/null)" = "$(pwd -P)" ] &&
        .venv/bin/python -c 'import pip' 2>/dev/null &&
        { [ -z "${PYTHON:-}" ] || [ "$(.venv/bin/python -V)" = "$("$PYTHON" -V)" ]; }
}

pip_install() {
    .venv/bin/python -m pip install --disable-pip-version-check --constraint constraints.txt \
        --editable "$project" "$@"
}

[ -z "${PYTHON:-}" ] || command -v "$PYTHON" >/dev/null || give_up "PYTHON=$PYTHON was not found"
if venv_is_usable; then
    python=.venv/bin/python
else
    python=${PYTHON:-$(choose_python)}
    unless python_runs 'import ensurepip' python3-venv
fi
for program in g++ gcc make verilator yosys; do
    unless on_path $program $program
done
unless has_libc riscv64-unknown-elf-gcc gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf

project=.
stamp=.venv/installed
if [ "${1:-}" = test ]; then
    project=".[test]"
    stamp=.venv/installed-test
    for program in clang clang-format-19 ghdl git pkgconf; do
        unless on_path $program $program
    done
    unless on_path java default-jre-headless
    unless on_path mvn maven
    unless on_path tclsh tcl
    unless on_path valgrind valgrind
    unless on_path xz xz-utils
    # For its Nios II, which QEMU 9.1 drops; so another of the package's programs is looked for.
    unless on_path qemu-system-microblaze qemu-system-misc
    unless has_header zlib.h zlib1g-dev
    unless python_runs "$finds_its_headers" python3-dev # which brings libpython, for cocotb
    # For the C library's builds for Arm.
    unless on_path qemu-aarch64 qemu-user
    unless has_libc aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    unless has_libc arm-linux-gnueabihf-gcc gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
fi
install_missing

if ! venv_is_usable; then
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        give_up "$python must be 3.11 or later; name another with PYTHON=..."
    "$python" -m venv --clear .venv
    pwd -P >.venv/location
fi

wanted=$(cat pyproject.toml constraints.txt | cksum)
if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    echo "Installing the Python packages into .venv"
    if ! pip_install --quiet --only-binary :all:; then
        echo "setup: not every package could be had ready-made for $(.venv/bin/python -V) on" \
            "$(uname -m). pip will now compile those that lack a wheel, which can take ten" \
            "minutes. To avoid that, stop here and name a Python from 3.11 to 3.14:" \
            "make setup PYTHON=python3.13" >&2
        pip_install || give_up "pip could not install the Python packages"
    fi
    # Where PYTHONDONTWRITEBYTECODE is set, every command would otherwise compile the package again.
    .venv/bin/python -m compileall -qq scripts/fantosoc || true
    echo "$wanted" | tee .venv/installed >"$stamp"
fi
