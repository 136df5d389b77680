//! Small designs whose right answer needs no option. Each is in `tests/defaults`, with a twin that has the opposite one.

use crate::cases::cases;

cases! {
    "tests/defaults":
    antecedent_with_local before_reset_acts checked_only_in_reset clock_phase command_named_reset disabled_for_good
    implies_false initial_assert_true initialiser_of_port_driven past_of_reset past_twice_in_cycle_0 reset_forgets
    runs_die_early runs_die_late sby_cover_assert sby_full_case sby_index_wrap sby_skip sby_translate_off
    sby_two_state second_reset unreachable_default_assert unused_clock wide_index x_check
}
