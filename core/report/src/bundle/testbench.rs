//! A testbench that drives one trace into the design, for Icarus Verilog and Verilator.

use cairn_hunt::words::plain;
use cairn_model::symbols::{Check, Symbols, Type};
use cairn_sva::spell;

use super::rtl::{Rtl, outer};
use crate::findings::{Report, listed};

impl Report<'_> {
    pub(super) fn testbench(&self, rtl: &Rtl, cex: usize) -> Vec<(&'static str, String)> {
        let (symbols, trace) = (&self.problem.design.symbols, &self.traces[cex]);
        let (cycles, last) = (self.failures[cex].trace().inputs.len(), trace.rows.len() - 1);
        let digits: Vec<usize> = rtl.ports.iter().map(|port| rtl.width(port).div_ceil(4) as usize).collect();
        let mut stimulus = String::new();
        for (place, row) in trace.rows.iter().enumerate() {
            // A row of a long trace begins with the number of its cycles.
            if !trace.repeats.is_empty() {
                stimulus += &format!("{:08x}_", trace.repeats.get(place).unwrap_or(&1));
            }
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
        let presets = || trace.initial.iter().filter(|(name, _)| is_named(name));
        first.extend((1..).zip(presets()).map(|(row, (name, value))| preset(symbols, row, name, value)));
        let initial: String = presets().map(|(name, value)| format!("{value} {}\n", plain(name))).collect();
        let clock = if rtl.clock.is_some_and(|clock| !clock.rising) { "!tick" } else { "tick" };
        let (defines, instance, high) = (rtl.defines(), rtl.instance(clock, outer), bits.max(4) - 1);
        let (top, counters, advance) = match trace.repeats.is_empty() {
            true => (high, "", "row = rows[cycle+1];".into()),
            false => {
                let count = format!("rows[place][{}+:32]", high + 1);
                let advance = format!(
                    "held++;\n      if (held == {count}) begin\n        held = 0;\n        place++;\n        row = rows[place];\n      end"
                );
                (high + 32, "\n  int place = 0, held = 0;", advance)
            }
        };
        let testbench = format!(
            r#"// Drives one trace of {cycles} cycles into the design, whose own assertions and assumptions check it.
// Compile this file first. +stimulus=FILE names another place for stimulus.hex, and +marks prints each cycle.
`timescale 1ns / 1ps
{defines}
module cairn_testbench;
  logic [{top}:0] rows[0:{last}];
  logic [{top}:0] row;{counters}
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
      {advance}
      #5 tick = 1;
{clocks}    end
    #2 $display("cairn: the stimulus is over");
    $finish;
  end
endmodule
"#
        );
        let files = [
            ("testbench.sv", testbench),
            ("stimulus.hex", stimulus),
            ("expected.txt", self.expectation(rtl, cex)),
            ("initial.txt", initial),
        ];
        files.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }

    /// `expected.txt`: the check, its instance and its cycle, and what the trace needs that a testbench lacks.
    fn expectation(&self, rtl: &Rtl, cex: usize) -> String {
        let (check, cycle) = (self.check_of(cex), self.failures[cex].trace().inputs.len() - 1);
        let typed = self.typed_line(rtl, check).map(|line| ("../properties.sv", line));
        let (file, line) = check.at.as_ref().map_or(typed.unwrap_or_default(), |at| (&at.file, at.line));
        let (kind, name, file) = (self.property_kind(), plain(&check.name), plain(file));
        let mut text = format!("{kind} {name}\nfile {file}\nline {line}\ncycle {cycle}\n");
        let is_twin = |it: &Check| it.name != check.name && (it.at == check.at || it.text == check.text);
        if let Some((scope, _)) = name.rsplit_once('.').filter(|_| check.at.is_some())
            && self.problem.design.symbols.assertions.iter().any(is_twin)
        {
            text += &format!("scope {scope}\n");
        }
        let values = self.unsettable(cex);
        if !values.is_empty() {
            text += &format!(
                "lacks ; the trace relies on {}, which no testbench can set\n",
                plain(&listed(&values))
            );
        }
        text
    }

    /// The values that a trace relies on and that no testbench can set.
    pub(super) fn unsettable(&self, cex: usize) -> Vec<String> {
        let trace = &self.traces[cex];
        let unnamed = trace.initial.iter().map(|it| &it.0).filter(|name| !is_named(name));
        trace.unknowns.iter().chain(&trace.free).chain(unnamed).cloned().collect()
    }

    /// Why the bundle has no testbench, if it has none, as the end of a sentence.
    pub(super) fn lack_of_testbench(&self) -> Option<&'static str> {
        match self.top() {
            _ if self.failures.is_empty() => Some("the hunt has no trace"),
            None => Some("the design is not RTL; jobs/ has the witness, for a BTOR2 simulator"),
            _ if self.hunt.is_from_snapshot() => {
                Some("the hunt began in a snapshot, which no run from reset is known to reach")
            }
            _ => None,
        }
    }
}

/// Whether a row of `initial.csv` has a name in the sources.
fn is_named(name: &str) -> bool {
    !name.starts_with('(')
}

/// The statement for one row of `initial.txt`. Its comment tells `run` which, in case a simulator refuses the name.
fn preset(symbols: &Symbols, row: usize, name: &str, value: &str) -> String {
    let (whole, value) = (name.strip_suffix("[*]"), format!("{}'h{value}", 4 * value.len()));
    let name = whole.unwrap_or(name);
    let path = format!("dut.{}", name.split('.').map(segment).collect::<Vec<_>>().join("."));
    let line = |statement: String| format!("    {statement};  // initial.txt:{row}\n");
    let assignment = line(format!("{path} = {value}"));
    match symbols.signals.get(name).map(|signal| &signal.ty) {
        _ if whole.is_some() => {
            line(format!("for (int i = $low({path}); i <= $high({path}); i++) {path}[i] = {value}"))
        }
        // Icarus assigns no number to an enum.
        Some(Type::Enum { .. }) => {
            format!(
                "`ifdef __ICARUS__\n{}`else\n{assignment}`endif\n",
                line(format!("$deposit({path}, {value})"))
            )
        }
        _ => assignment,
    }
}

/// Spells one part of a hierarchical name, with its indices outside any escape.
fn segment(text: &str) -> String {
    let is_index =
        |rest: &str| rest.ends_with(']') && rest.chars().all(|c| c.is_ascii_digit() || "[]-".contains(c));
    let indices = text.match_indices('[').map(|(at, _)| at).find(|&at| at > 0 && is_index(&text[at..]));
    let (name, indices) = text.split_at(indices.unwrap_or(text.len()));
    spell(name) + indices
}
