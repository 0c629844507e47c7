"""What Yosys and its model checker, ABC, can prove of a unit or find in it."""
