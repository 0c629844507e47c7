"""Work on RTL alone: lint, netlists, conversion from VHDL, and testbenches."""
