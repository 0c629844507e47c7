"""A board's Quartus project, with its Platform Designer system."""
