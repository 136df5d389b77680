//! The problem for SymbiYosys: the design under a module that drives its resets.

use cairn_model::symbols::Port;

use super::SOURCES;
use super::rtl::{Rtl, outer};
use crate::findings::Report;

/// The depth of the bounded task where the hunt has no trace and no depth.
const DEPTH: u32 = 20;

impl Report<'_> {
    /// `formal.sv` and `formal.sby`, or `None` if Yosys would misread a source's path.
    pub(super) fn formal(&self, rtl: &Rtl) -> Option<[(&'static str, String); 2]> {
        let is_safe = |path: &str, more: &str| {
            path.chars().all(|c| c.is_alphanumeric() || "_./+-".contains(c) || more.contains(c))
        };
        let (mut files, mut folders) = (rtl.paths("files"), rtl.paths("include_dirs"));
        (files.all(|path| is_safe(path, " ()',@=")) && folders.all(|path| is_safe(path, ""))).then_some(())?;

        let symbols = &self.problem.design.symbols;
        let drive = |port: &Port| match symbols.resets().iter().find(|reset| reset.name == port.name) {
            Some(reset) => {
                let level = |is_active| format!("1'b{}", u8::from(is_active == reset.active_high));
                let later = if reset.returns { outer(port) } else { level(false) };
                format!("age < {} ? {} : {later}", reset.cycles, level(true))
            }
            None => outer(port),
        };
        let clock = rtl.clock.map(|_| "logic clock".to_string());
        let inputs = clock.into_iter().chain(rtl.ports.iter().map(|it| rtl.declare(it).0));
        let inputs: Vec<String> = inputs.map(|declaration| format!("\n    input {declaration}")).collect();
        let event =
            rtl.clock.map_or("$global_clock", |it| if it.rising { "posedge clock" } else { "negedge clock" });
        let includes: String =
            rtl.paths("files").map(|path| format!("`include \"{SOURCES}/{path}\"\n")).collect();
        let wrapper = format!(
            "// The design with its parameters, and with each reset driven as in the hunt.\n{}{includes}\n\
             module cairn_formal ({}\n);\n  logic [31:0] age = 0;\n  always @({event}) if (age < {}) age <= age + 1;\n\n{}endmodule\n",
            rtl.defines(),
            inputs.join(","),
            self.hunt.design.reset_cycles,
            rtl.instance("clock", drive)
        );

        // SymbiYosys sees a clocked assertion fail one step late.
        let asked = self.hunt.design.selection.depth.unwrap_or(DEPTH);
        let depth = self.hunt.failure().map_or(asked, |failure| failure.cycles + 1);
        let multiclock = if symbols.steps.is_some() { "multiclock on\n" } else { "" };
        let folders: String =
            rtl.paths("include_dirs").map(|path| format!("read -incdir {SOURCES}/{path}\n")).collect();
        let script = format!(
            "[tasks]\nbmc\nprove\n\n[options]\nbmc: mode bmc\nbmc: depth {depth}\nprove: mode prove\n{multiclock}\n\
             [engines]\nsmtbmc\n\n[script]\n{folders}read -formal formal.sv\nprep -top cairn_formal\n\n\
             [files]\nformal.sv\n{SOURCES}\n"
        );
        Some([("formal.sv", wrapper), ("formal.sby", script)])
    }
}
