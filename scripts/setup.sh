#!/bin/sh
# Installs what is missing and nothing else: Debian packages, then .venv with the pinned PyPI ones.
# `setup.sh test` adds what only the tests need.
set -eu
cd "$(dirname "$0")/.."

packages="g++ gcc-riscv64-unknown-elf ghdl make picolibc-riscv64-unknown-elf python3-dev
    python3-venv tcl verilator yosys zlib1g-dev"
# What building the Nios II compiler takes. The build itself waits until something needs it.
command -v nios2-elf-gcc >/dev/null || packages="$packages binutils-source bison flex gcc-12-source
    libgmp-dev libmpc-dev libmpfr-dev newlib-source patch xz-utils"
# For VexRiscv with other cache sizes.
command -v java >/dev/null || packages="$packages default-jre-headless"
project=.
stamp=.venv/installed
if [ "${1:-}" = test ]; then
    packages="$packages clang clang-format-19 gcc-12-source git qemu-system-misc xz-utils"
    # For the C library: its example, and its builds for Arm.
    packages="$packages gcc-aarch64-linux-gnu gcc-arm-linux-gnueabihf libc6-dev-arm64-cross
        libc6-dev-armhf-cross pkgconf qemu-user"
    project=".[test]"
    stamp=.venv/installed-test
fi

give_up() {
    echo "setup: $*" >&2
    exit 3
}

install_with_apt() {
    missing=
    for package in $packages; do
        status=$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null || true)
        [ "$status" = installed ] || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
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

check_without_apt() {
    missing=
    for program in python3 g++ verilator riscv64-unknown-elf-gcc; do
        command -v "$program" >/dev/null || missing="$missing $program"
    done
    # shellcheck disable=SC2086,SC2116
    [ -z "$missing" ] || give_up "not on PATH:$missing. There is no apt here; install your" \
        "system's equivalents of these Debian packages: $(echo $packages)"
}

if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
    install_with_apt
else
    check_without_apt
fi

# A virtual environment records its own path, so one that has moved is made again.
if [ "$(cat .venv/location 2>/dev/null)" != "$(pwd -P)" ]; then
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        give_up "python3 must be 3.11 or later"
    python3 -m venv --clear .venv
    pwd -P >.venv/location
fi

wanted=$(cat pyproject.toml constraints.txt | cksum)
if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    echo "Installing the Python packages into .venv"
    .venv/bin/python -m pip install --quiet --disable-pip-version-check \
        --constraint constraints.txt --editable "$project"
    echo "$wanted" | tee .venv/installed >"$stamp"
fi
