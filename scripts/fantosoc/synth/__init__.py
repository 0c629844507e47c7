"""Synthesis, behind one interface: Yosys, nextpnr and Quartus."""
