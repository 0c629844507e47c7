"""Rewrites masked code's assembly, so that no two shares follow each other through the core."""
