"""Runs programs: in the simulated SoC, on a board, or natively on the host."""
