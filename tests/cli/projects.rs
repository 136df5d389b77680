//! Constructs that real projects have. Each is in `tests/projects`, with a twin that has the opposite answer.

use crate::cases::cases;

cases! {
    "tests/projects":
    accept_on aiger_reset_function anyconst_expr async_load async_set_and_clear blackbox_body
    bound_interface_with_clocking_block bounded_pass check_block_without_reset_branch clock_event_iff dead_index
    dollar_names enum_next false_loop false_loop_state fatal_in_function function_port_redeclared
    handshake_monitor initial_assigns_and_assumes initial_delay inout_pad isunknown list_icarus list_library
    list_verilator mixed_assign name_globs no_checks no_location pasted_comment plusargs property_case
    property_in_for_loop sby_pycode sby_script sequence_triggered top_interface_port twin_driver
    two_clock_property uvm_action variable_delay yosys_dialect
}
