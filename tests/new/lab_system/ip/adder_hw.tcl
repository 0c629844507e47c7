package require -exact qsys 16.1
set_module_property NAME running_sum
add_fileset QUARTUS_SYNTH QUARTUS_SYNTH "" ""
set_fileset_property QUARTUS_SYNTH TOP_LEVEL adder
add_fileset_file adder.v VERILOG PATH adder.v TOP_LEVEL_FILE
add_parameter LIMIT INTEGER 1000
set_parameter_property LIMIT HDL_PARAMETER true
add_interface clock clock end
add_interface_port clock clock clk Input 1
add_interface reset reset end
add_interface_port reset nreset reset_n Input 1
add_interface s0 avalon end
set_interface_property s0 addressUnits WORDS
set_interface_property s0 readWaitTime 0
set_interface_property s0 readLatency 1
add_interface_port s0 cs chipselect Input 1
add_interface_port s0 wr_n write_n Input 1
add_interface_port s0 d writedata Input 32
add_interface_port s0 q readdata Output 32
add_interface alarm interrupt end
add_interface_port alarm full irq Output 1
add_interface lamps conduit end
add_interface_port lamps lamps export Output 8
