"""Names the causes that a cycle can have."""

from collections import Counter

EXECUTE, INSTRUCTION_MISS, DATA_MISS = "execute", "instruction_miss", "data_miss"
UNCACHED, STORE_BUFFER, OPERAND = "uncached_access", "store_buffer", "operand_stall"
BRANCH, CUSTOM, OTHER = "branch", "custom_instruction", "other"

# With their column headings.
CAUSES = {
    EXECUTE: "instructions",
    INSTRUCTION_MISS: "I-miss",
    DATA_MISS: "D-miss",
    UNCACHED: "uncached",
    STORE_BUFFER: "store",
    OPERAND: "operand",
    BRANCH: "branch",
    CUSTOM: "custom",
    OTHER: "other",
}

Costs = Counter[tuple[int, str]]  # cycles, by instruction address and cause
