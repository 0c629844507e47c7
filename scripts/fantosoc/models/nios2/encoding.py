"""The instruction words that the model runs."""

from fantosoc.cpus.nios2_isa import *  # noqa: F403
