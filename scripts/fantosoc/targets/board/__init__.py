"""A real board as a target, and Intel's programs that reach it."""
