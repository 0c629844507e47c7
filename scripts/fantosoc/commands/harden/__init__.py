"""Hardens masked code until the power test passes, and writes it as a folder."""
