//! How another tool reads and instantiates the design.

use cairn_hunt::words::plain;
use cairn_model::Design;
use cairn_model::symbols::{Clock, Interface, Port, Type};
use cairn_sva::{sized, spell};
use serde_json::Value;

use crate::findings::Report;

pub struct Rtl<'r> {
    /// The top module's name, spelled for SystemVerilog.
    pub top: String,
    pub clock: Option<&'r Clock>,
    pub ports: &'r [Port],
    design: &'r Design,
    recipe: &'r Value,
}

/// The name of the signal that drives a port from outside the design.
pub fn outer(port: &Port) -> String {
    spell(&format!("in_{}", port.name))
}

impl<'r> Rtl<'r> {
    pub fn of(report: &Report<'r>) -> Option<Rtl<'r>> {
        let design = &report.problem.design;
        let Interface::Rtl { top, clock, ports, .. } = &design.symbols.interface else { return None };
        let recipe = &report.hunt.design.recipe;
        Some(Rtl { top: spell(top), clock: clock.as_ref(), ports, design, recipe })
    }

    /// The `files` in their order, or the `include_dirs`.
    pub fn paths(&self, kind: &str) -> impl Iterator<Item = &'r str> + use<'r> {
        self.recipe[kind].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// `design.txt`: the files, the libraries, and the include folders, among which is each file's own.
    pub fn list(&self) -> String {
        let beside = self.paths("files").map(|path| path.rsplit_once('/').map_or(".", |(folder, _)| folder));
        let mut folders: Vec<&str> = self.paths("include_dirs").chain(beside).collect();
        let mut seen = std::collections::BTreeSet::new();
        folders.retain(|folder| seen.insert(*folder));
        let folders = folders.into_iter().map(|path| ("include", path));
        let kind = |path| if self.paths("libraries").any(|it| it == path) { "library" } else { "file" };
        let lines = folders.chain(self.paths("files").map(|path| (kind(path), path)));
        lines.map(|(kind, path)| format!("{kind} {}\n", plain(path))).collect()
    }

    /// The `define` lines for the design's macros, and for those of a SymbiYosys script.
    pub fn defines(&self) -> String {
        let pairs = |list: &'r Value| list.as_array().into_iter().flatten();
        let imported_traces =
            self.recipe["script"]["readings"].as_object().into_iter().flat_map(|it| it.values());
        let scripted = imported_traces.flat_map(|it| pairs(&it["defines"])).filter(|pair| !pair[1].is_null());
        let all = pairs(&self.recipe["defines"]).chain(scripted);
        let all = all.filter_map(|pair| Some((pair[0].as_str()?, pair[1].as_str().unwrap_or("1"))));
        let all: std::collections::BTreeMap<_, _> = [("FORMAL", "1")].into_iter().chain(all).collect();
        // A value may end in a backslash, which takes the next line.
        all.iter().map(|(name, value)| format!("`define {} {}\n\n", plain(name), plain(value))).collect()
    }

    pub fn width(&self, port: &Port) -> u32 {
        self.design.model.width(port.node)
    }

    /// The declaration of [`outer`], and its words from the most significant on, with their width.
    pub fn declare(&self, port: &Port) -> (String, Vec<String>, u32) {
        let mut ty = self.design.symbols.signals.get(&port.name).map(|signal| &signal.ty);
        let (mut dimensions, mut words) = (String::new(), vec![outer(port)]);
        while let Some(Type::Array { range, element, packed: false, .. }) = ty {
            let indices =
                (0..range.count() as i64).map(|step| range.left + step * (range.right - range.left).signum());
            let elements = |word| indices.clone().map(move |it| format!("{word}[{it}]"));
            words = words.into_iter().flat_map(elements).collect();
            dimensions += &format!("[{}:{}]", range.left, range.right);
            ty = Some(element);
        }
        let width = self.width(port) / words.len() as u32;
        (format!("logic [{}:0] {}{dimensions}", width - 1, outer(port)), words, width)
    }

    /// The top module as `dut`, with `clock` on the clocks that have an edge in each cycle, and what `drive` gives on each other input.
    pub fn instance(&self, clock: &str, drive: impl Fn(&Port) -> String) -> String {
        let given = self.recipe["parameters"].as_array().into_iter().flatten();
        // A value may end in a comment.
        let given = given.filter_map(|pair| {
            Some(format!(".{}({}\n  )", spell(pair[0].as_str()?), plain(&sized(pair[1].as_str()?))))
        });
        let parameters = given.reduce(|a, b| format!("{a}, {b}")).map(|list| format!("#({list}) "));
        let is_alike = |other: &Clock| self.clock.is_some_and(|first| first.rising == other.rising);
        let clocks = self.clock.into_iter().chain(&self.design.symbols.other_clocks);
        let clocks =
            clocks.map(|it| (&it.name, if is_alike(it) { clock.to_string() } else { format!("!({clock})") }));
        let inputs = clocks.chain(self.ports.iter().map(|port| (&port.name, drive(port))));
        let inputs: Vec<String> =
            inputs.map(|(name, value)| format!("\n      .{}({value})", spell(name))).collect();
        format!("  {} {}dut ({}\n  );\n", self.top, parameters.unwrap_or_default(), inputs.join(","))
    }
}
