//! Reads BTOR2 from standard input and writes AIGER to standard output, for the peers in `tests/bench`.

use std::error::Error;
use std::io::{Write, read_to_string, stdin, stdout};

use cairn_model::{aiger, btor2};

fn main() -> Result<(), Box<dyn Error>> {
    let model = btor2::parse(&read_to_string(stdin())?)?.model;
    Ok(stdout().write_all(&aiger::write(&model).ok_or("a memory is too large")?)?)
}
