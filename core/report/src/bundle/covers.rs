//! The waypoints and the typed properties, each as a module that is bound into the top module.

use std::collections::BTreeMap;

use cairn_exchange::Status;
use cairn_hunt::words::plain;
use cairn_model::symbols::{Check, Kind, Symbols, Type};
use cairn_sva::token::{Token, join, tokens};

use super::rtl::Rtl;
use crate::findings::{Report, llm};

/// The top module's names that the covers use, each with its declaration.
#[derive(Default)]
struct Names {
    ports: BTreeMap<String, String>,
    parameters: BTreeMap<String, String>,
}

impl Report<'_> {
    /// `waypoints.sv`: the waypoints on a trace or, with no trace, those that were reached.
    pub(super) fn covers(&self, rtl: &Rtl) -> Option<String> {
        let (hunt, mut names, mut covers) = (self.hunt, Names::default(), String::new());
        let wanted =
            if hunt.counterexamples.is_empty() { Status::Checked } else { Status::ConfirmedUnderAssumptions };
        let mut waypoints: Vec<_> =
            hunt.graph.waypoints().map(|it| it.1).filter(|it| hunt.status(it) == wanted).collect();
        waypoints.sort_by_key(|waypoint| waypoint.hit.map(|it| it.cycle));
        for (number, waypoint) in (1..).zip(waypoints) {
            let id = waypoint.candidate().id.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let cover = names.borrow(&self.problem.design.symbols, &rtl.top, &waypoint.passed()?.cover);
            if hunt.llm_reply_of(waypoint).is_some() {
                covers += &format!("  // {}\n", plain(llm::label(hunt, waypoint).trim_end()));
            }
            covers += &format!("  w{number}_{id} : {cover}\n");
        }
        (!covers.is_empty())
            .then(|| names.module("cairn_waypoints", "The hunt's waypoints", &rtl.top, &covers))
    }

    /// `properties.sv`: the properties of `--assert` or `--cover`, each on a line of its own.
    pub(super) fn typed_properties(&self, rtl: &Rtl) -> Option<String> {
        let (mut names, mut body) = (Names::default(), String::new());
        for (number, check) in (1..).zip(self.typed_checks()) {
            let statement =
                names.borrow(&self.problem.design.symbols, &rtl.top, &plain(check.text.as_ref()?));
            body += &format!("  typed_{number} : {statement}\n");
        }
        (!body.is_empty()).then(|| {
            names.module("cairn_properties", "The properties that the hunt was given", &rtl.top, &body)
        })
    }

    /// The line of `properties.sv` that has a check.
    pub(super) fn typed_line(&self, rtl: &Rtl, check: &Check) -> Option<u32> {
        let start = format!("  typed_{} :", 1 + self.typed_checks().position(|it| it == check)?);
        Some(1 + self.typed_properties(rtl)?.lines().position(|line| line.starts_with(&start))? as u32)
    }
}

impl Names {
    fn module(self, name: &str, title: &str, top: &str, body: &str) -> String {
        let ports: Vec<String> = self.ports.values().map(|port| format!("\n    {port}")).collect();
        let connections: Vec<String> = self.ports.keys().map(|name| format!(".{name}({name})")).collect();
        format!(
            "// {title}. A path such as `a.b` is an upward reference from the top module.\n\
             module {name} ({}\n);\n{}{body}endmodule\n\nbind {top} {name} {name} ({});\n",
            ports.join(","),
            self.parameters.into_values().collect::<String>(),
            connections.join(", ")
        )
    }

    /// A bound module sees no bare name of its host. So a word becomes a port, a constant is declared again,
    /// and anything else is named through the top module.
    fn borrow(&mut self, symbols: &Symbols, top: &str, cover: &str) -> String {
        let mut all: Vec<Token> = tokens(cover, 0).collect();
        for index in 0..all.len() {
            let is_root = all[index].is_name() && (index == 0 || !all[index - 1].is_any(&[".", "::"]));
            let key = all[index].text.trim_start_matches('\\').trim_end().to_string();
            let name = cairn_sva::spell(&key);
            match (symbols.signals.get(&key), symbols.constants.get(&key)) {
                _ if !is_root => {}
                (Some(signal), _) if signal.kind == Kind::Clock => {
                    drop(self.ports.insert(name.clone(), format!("input logic {name}")))
                }
                (Some(signal), _) => match vector(&signal.ty) {
                    Some(ty) => drop(self.ports.insert(name.clone(), format!("input {ty} {name}"))),
                    None => all[index].text = format!("{top}.{name}").into(),
                },
                (_, Some(constant)) => match vector(&constant.ty) {
                    Some(ty) => {
                        let value = format!("{}'h{:x}", constant.value.width(), constant.value);
                        let declaration = format!("  localparam {ty} {name} = {value};\n");
                        self.parameters.insert(name, declaration);
                    }
                    None => all[index].text = format!("{top}.{name}").into(),
                },
                _ => {}
            }
        }
        join(&all)
    }
}

fn vector(ty: &Type) -> Option<String> {
    let (Type::Vector { range, signed } | Type::Enum { range, signed, .. }) = ty else { return None };
    Some(format!("logic {}[{}:{}]", if *signed { "signed " } else { "" }, range.left, range.right))
}
