# Stand-ins for the Tcl commands of Quartus and Platform Designer. Each checks its count of
# arguments and adds its call to ::calls. Any other command is an error.
set calls {}

foreach {command fewest most} {
    create_system 1 1  set_project_property 2 2  add_instance 2 2
    set_instance_parameter_value 3 3  add_connection 2 2  set_connection_parameter_value 3 3
    add_interface 3 3  set_interface_property 3 3  save_system 1 1
    set_module_property 2 2  add_fileset 4 4  set_fileset_property 3 3  add_fileset_file 4 5
    add_interface_port 5 5
    set_global_assignment 3 3  set_location_assignment 3 3  set_instance_assignment 5 5
    create_clock 5 5  set_clock_groups 5 5  set_false_path 2 2  derive_clock_uncertainty 0 0
} {
    interp alias {} $command {} record $command $fewest $most
}

proc record {command fewest most args} {
    if {[llength $args] < $fewest || [llength $args] > $most} {
        error "wrong number of arguments: $command $args"
    }
    lappend ::calls [list $command {*}$args]
}

package provide qsys 16.1

# Quartus reads led[3] as a name.
proc unknown {name args} {
    if {![string is digit -strict $name]} {
        error "invalid command name \"$name\""
    }
    return "\[$name\]"
}

proc get_collection_size {collection} {llength $collection}

proc get_ports {args} {
    set found {}
    foreach pattern [lindex $args end] {
        set matches [lsearch -all -inline $::env(PORTS) $pattern]
        if {![llength $matches] && [lindex $args 0] ne "-nowarn"} {
            error "no port matches $pattern"
        }
        lappend found {*}$matches
    }
    return [join $found]
}

proc calls_of {command} {
    lsearch -all -inline -exact -index 0 $::calls $command
}

if {[info script] eq $argv0} {
    source [lindex $argv 0]
    fconfigure stdout -encoding utf-8
    foreach call $calls {
        puts -nonewline "[join $call \x1f]\x1e"
    }
}
