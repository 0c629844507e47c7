"""Rewrites masked code's assembly, so that no two shares follow each other through the core."""

NATIVE_FOLDERS = ("sim/harden", "sim/taint")  # that the search is compiled from
