set_module_property NAME swap
add_fileset QUARTUS_SYNTH QUARTUS_SYNTH "" ""
add_fileset_file swap.v VERILOG PATH swap.v TOP_LEVEL_FILE
add_interface ci nios_custom_instruction end
set_interface_property ci operands 1
add_interface_port ci dataa dataa Input 32
add_interface_port ci result result Output 32
