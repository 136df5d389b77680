//! A value change dump (IEEE 1800, 21.7).

use std::fmt::Write;

use cairn_model::Bv;

use super::waves::{Declaration, Dump};

pub struct Vcd(String);

/// The identifier code for a number.
fn code(mut number: usize) -> String {
    let mut code = String::new();
    while code.is_empty() || number > 0 {
        code.push((b'!' + (number % 94) as u8) as char);
        number /= 94;
    }
    code
}

impl Dump for Vcd {
    fn new(header: &[Declaration]) -> Vcd {
        let lines = header.iter().map(|declaration| match declaration {
            Declaration::Scope(name) => format!("$scope module {name} $end\n"),
            Declaration::End => "$upscope $end\n".into(),
            Declaration::Signal { name, range, width, is_register, number } => {
                let (kind, code) = (if *is_register { "reg" } else { "wire" }, code(*number));
                let range = range.as_ref().map(|range| format!(" {range}")).unwrap_or_default();
                format!("$var {kind} {width} {code} {name}{range} $end\n")
            }
        });
        Vcd(format!(
            "$version cairn $end\n$timescale 1ns $end\n{}$enddefinitions $end\n",
            String::from_iter(lines)
        ))
    }

    fn time(&mut self, time: usize) {
        writeln!(self.0, "#{time}").expect("a string takes any text");
    }

    fn change(&mut self, number: usize, value: &Bv) {
        let (prefix, gap) = if value.width() == 1 { ("", "") } else { ("b", " ") };
        writeln!(self.0, "{prefix}{value:b}{gap}{}", code(number)).expect("a string takes any text");
    }

    fn finish(self) -> Vec<u8> {
        self.0.into()
    }
}
