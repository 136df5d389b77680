//! What the kernel accepts, and above all what it does not.

mod brute_force;
mod certificates;
mod counter;
mod depths;
#[path = "../../../model/tests/model/every.rs"]
mod every;
#[path = "../../../model/tests/model/generate.rs"]
mod generate;
mod helpers;
mod misuse;
mod observers;
#[path = "../../../model/tests/model/random.rs"]
mod random;
mod traces;

use std::sync::Arc;

use cairn_sat::Interrupt;

fn never() -> Interrupt {
    Arc::new(|| false)
}
