//! A testbench that drives one trace into the design, for Icarus Verilog and Verilator.

use cairn_hunt::words::plain;
use cairn_model::symbols::{Symbols, Type};
use cairn_sva::spell;

use super::rtl::{Rtl, outer};
use crate::findings::Report;

impl Report<'_> {
    pub(super) fn testbench(&self, rtl: &Rtl, cex: usize) -> [(&'static str, String); 3] {
        let (symbols, trace, check) = (&self.problem.design.symbols, &self.traces[cex], self.check_of(cex));
        let cycles = trace.rows.len() - 1;
        let digits: Vec<usize> = rtl.ports.iter().map(|port| rtl.width(port).div_ceil(4) as usize).collect();
        let mut stimulus = String::new();
        for row in &trace.rows {
            let columns = row.iter().zip(&digits);
            let columns = columns.map(|(it, digits)| "0".repeat(digits.saturating_sub(it.len())) + it);
            stimulus += &(columns.reduce(|a, b| a + "_" + &b).unwrap_or("0".into()) + "\n");
        }

        let bits = 4 * digits.iter().sum::<usize>();
        let (mut low, [mut declarations, mut first, mut clocks, mut data]) =
            (bits, [(); 4].map(|()| String::new()));
        for (port, digits) in rtl.ports.iter().zip(digits) {
            let (declaration, words, width) = rtl.declare(port);
            let is_clock =
                symbols.steps.iter().flat_map(|steps| &steps.clocks).any(|(name, _)| *name == port.name);
            declarations += &format!("  {declaration};\n");
            low -= 4 * digits;
            for (index, word) in words.iter().rev().enumerate() {
                let value = format!("row[{}+:{width}]", low + index * width as usize);
                first += &format!("    {word} = {value};\n");
                match is_clock {
                    true => clocks += &format!("      {word} = {value};\n"),
                    false => data += &format!("    {word} <= {value};\n"),
                }
            }
        }
        first.extend(trace.initial.iter().filter_map(|(name, value)| preset(symbols, name, value)));
        let clock = if rtl.clock.is_some_and(|clock| !clock.rising) { "!tick" } else { "tick" };
        let (defines, instance, high) = (rtl.defines(), rtl.instance(clock, outer), bits.max(4) - 1);
        let testbench = format!(
            r#"// Drives one trace of {cycles} cycles into the design, whose own assertions and assumptions check it.
// Compile this file first. +stimulus=FILE names another place for stimulus.hex, and +marks prints each cycle.
`timescale 1ns / 1ps
{defines}
module cairn_testbench;
  logic [{high}:0] rows[0:{cycles}];
  logic [{high}:0] row;
  logic tick = 0;
  string stimulus;
{declarations}
{instance}
  initial begin
    if (!$value$plusargs("stimulus=%s", stimulus)) stimulus = "stimulus.hex";
    $readmemh(stimulus, rows);
    row = rows[0];
{first}  end

  // Inputs change together with the registers.
  always @(posedge tick) begin
{data}  end

  initial begin
    for (int cycle = 0; cycle < {cycles}; cycle++) begin
      #2 if ($test$plusargs("marks")) $display("cairn: cycle %0d", cycle);
      #3 tick = 0;
      row = rows[cycle+1];
      #5 tick = 1;
{clocks}    end
    #2 $display("cairn: the stimulus is over");
    $finish;
  end
endmodule
"#
        );
        let typed = self.typed_line(rtl, check).map(|line| ("../properties.sv", line));
        let (file, line) = check.at.as_ref().map_or(typed.unwrap_or_default(), |at| (&at.file, at.line));
        let (kind, name, file) = (self.property_kind(), plain(&check.name), plain(file));
        let expected = format!("{kind} {name}\nfile {file}\nline {line}\ncycle {}\n", cycles - 1);
        [("testbench.sv", testbench), ("stimulus.hex", stimulus), ("expected.txt", expected)]
    }
}

/// The statement for one row of `initial.csv`, unless that has no name in the sources.
fn preset(symbols: &Symbols, name: &str, value: &str) -> Option<String> {
    let (whole, value) = (name.strip_suffix("[*]"), format!("{}'h{value}", 4 * value.len()));
    let name = whole.unwrap_or(name);
    let path: Vec<String> = name.split('.').map(segment).collect();
    let path = Some(format!("dut.{}", path.join("."))).filter(|_| !name.starts_with('('))?;
    Some(match symbols.signals.get(name).map(|signal| &signal.ty) {
        _ if whole.is_some() => {
            format!("    for (int i = $low({path}); i <= $high({path}); i++) {path}[i] = {value};\n")
        }
        // Icarus assigns no number to an enum.
        Some(Type::Enum { .. }) => format!(
            "`ifdef __ICARUS__\n    $deposit({path}, {value});\n`else\n    {path} = {value};\n`endif\n"
        ),
        _ => format!("    {path} = {value};\n"),
    })
}

/// Spells one part of a hierarchical name, with its indices outside any escape.
fn segment(text: &str) -> String {
    let is_index =
        |rest: &str| rest.ends_with(']') && rest.chars().all(|c| c.is_ascii_digit() || "[]-".contains(c));
    let indices = text.match_indices('[').map(|(at, _)| at).find(|&at| at > 0 && is_index(&text[at..]));
    let (name, indices) = text.split_at(indices.unwrap_or(text.len()));
    spell(name) + indices
}
