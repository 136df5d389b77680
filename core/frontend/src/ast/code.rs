//! Walks statements and expressions.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::indices::Indices;
use super::loose::LooseEnds;
use super::types::Types;
use super::{Ast, Load, Obstacle, any, declarations, list, loads, reference, text};

const SAMPLING: [&str; 5] = ["$past", "$rose", "$fell", "$stable", "$changed"];

/// The facts that the walk collects. Symbols are known by address, since a name may be used before it is declared.
#[derive(Default)]
pub struct Code {
    /// Each indexed array, with the width and signedness of an index into it.
    indices: HashSet<(u64, u64, bool)>,
    selects: Indices,
    counters: HashSet<u64>,
    /// Variables that are used outside the loops that count with them.
    pub shared: HashSet<u64>,
    /// The subroutine of each local.
    pub locals: HashMap<u64, u64>,
    /// Subroutines that do more than return a value.
    impure: HashSet<u64>,
    /// Each call, as its caller and its callee.
    calls: HashSet<(u64, u64)>,
    /// A subroutine that is called in an operand that is not always evaluated, and the module.
    guarded_calls: HashSet<(u64, String)>,
    guarded_effects: BTreeSet<String>,
    reset_variables: HashSet<u64>,
    /// Each procedural block with a variable that it assigns with `=`.
    overwritten: HashSet<(u64, u64)>,
    /// Each procedural block with a variable that it samples, and the obstacle to report if it also overwrites that.
    sampled: HashMap<(u64, u64), Obstacle>,
    loads: BTreeSet<Load>,
    pub loose: LooseEnds,
    obstacles: BTreeSet<Obstacle>,
}

#[derive(Clone, Default)]
pub struct Context {
    module: String,
    subroutine: Option<u64>,
    runs: Runs,
    /// The address of the procedural block.
    block: u64,
    /// The sampled-value function that the current node is an argument of.
    sampling: Option<&'static str>,
    /// The counters of the enclosing loops.
    counters: Vec<u64>,
    /// The name of the innermost named block.
    label: Option<String>,
    is_guarded: bool,
    has_asynchronous_reset: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Runs {
    #[default]
    Always,
    Initially,
    Finally,
}

impl Context {
    pub fn new(module: &str, subroutine: Option<u64>) -> Context {
        Context { module: module.into(), subroutine, ..Context::default() }
    }
}

impl Code {
    pub fn subroutine(&mut self, node: &Value, context: &Context, types: &Types) {
        if list(node, "arguments").iter().any(|argument| text(argument, "direction") != "In") {
            self.impure.extend(context.subroutine);
        }
        self.visit(&node["body"], context, types);
    }

    pub fn visit(&mut self, node: &Value, context: &Context, types: &Types) {
        let Value::Object(fields) = node else {
            return node.as_array().into_iter().flatten().for_each(|item| self.visit(item, context, types));
        };
        let changed = self.enter(node, context, types);
        let context = changed.as_ref().unwrap_or(context);
        for (key, child) in fields {
            let is_guarded = match text(node, "kind") {
                "ConditionalOp" => key != "conditions",
                "BinaryOp" => {
                    key == "right"
                        && text(node, "op").starts_with("Logical")
                        && !text(node, "op").contains("Shift")
                }
                _ => false,
            };
            if is_guarded && !context.is_guarded {
                self.visit(child, &Context { is_guarded, ..context.clone() }, types);
            } else {
                self.visit(child, context, types);
            }
        }
    }

    /// Takes note of one node, and returns the context of its children if that differs from its own.
    fn enter(&mut self, node: &Value, context: &Context, types: &Types) -> Option<Context> {
        match text(node, "kind") {
            "ProceduralBlock" => {
                let runs = match text(node, "procedureKind") {
                    "Initial" => Runs::Initially,
                    "Final" => Runs::Finally,
                    _ => Runs::Always,
                };
                let events = list(&node["body"]["timing"], "events");
                let has_asynchronous_reset = events.iter().any(|event| text(event, "edge") != "None");
                let block = node["addr"].as_u64().unwrap_or_default();
                return Some(Context { runs, block, has_asynchronous_reset, ..context.clone() });
            }
            "Block" => {
                let (_, name) = reference(node, "block").filter(|(_, name)| !name.is_empty())?;
                return Some(Context { label: Some(name.into()), ..context.clone() });
            }
            kind if kind.ends_with("Loop") => {
                let changed =
                    |key| list(node, key).iter().filter_map(|it| Some(reference(target(it)?, "symbol")?.0));
                let mut inner = context.clone();
                inner.counters.extend(changed("initializers"));
                self.counters.extend(changed("initializers"));
                inner.counters.extend(changed("steps").filter(|_| list(node, "initializers").is_empty()));
                return Some(inner);
            }
            "NamedValue" | "HierarchicalValue" => {
                let (address, name) =
                    reference(node, "symbol").filter(|(address, _)| !context.counters.contains(address))?;
                self.shared.insert(address);
                // Yosys samples the value that the block has just assigned.
                let function = context.sampling?;
                let what = format!("`{function}` of `{name}`, which the same block assigns with `=`,");
                let obstacle = Obstacle { module: context.module.clone(), token: function.into(), what };
                self.sampled.insert((context.block, address), obstacle);
            }
            "RangeSelect" if text(node, "selectionKind").starts_with("Indexed") => {
                self.selects.select(&node["value"], &node["left"], &context.module, &context.counters, types);
            }
            "ElementSelect" => {
                let (value, selector) = (&node["value"], &node["selector"]);
                self.selects.select(value, selector, &context.module, &context.counters, types);
                let (array, _) = reference(value, "symbol")?;
                let index = types.parse(text(selector, "type"))?;
                self.indices.insert((array, index.width(), index.is_signed()));
            }
            "Call" if let Some(function) = SAMPLING.into_iter().find(|name| node["subroutine"] == *name) => {
                return Some(Context { sampling: Some(function), ..context.clone() });
            }
            "Call" => {
                self.loads.extend(loads::load(node, &context.module, types));
                let (callee, _) = reference(node, "subroutine")?;
                self.calls.extend(context.subroutine.map(|caller| (caller, callee)));
                self.guarded_calls.extend(context.is_guarded.then(|| (callee, context.module.clone())));
            }
            _ if is_check(node) => {
                self.check(node, context);
                return Some(Context { label: None, ..context.clone() });
            }
            _ => {
                let target = target(node)?;
                self.guarded_effects.extend(context.is_guarded.then(|| context.module.clone()));
                self.assignment(node, target, context, types);
                let subroutine = context.subroutine?;
                let is_foreign = |node: &Value| {
                    reference(node, "symbol")
                        .is_some_and(|(address, _)| self.locals.get(&address) != Some(&subroutine))
                };
                if assigned(target).into_iter().any(is_foreign) {
                    self.impure.insert(subroutine);
                }
            }
        }
        None
    }

    fn assignment(&mut self, node: &Value, target: &Value, context: &Context, types: &Types) {
        let variables = assigned(target);
        let addresses = variables.iter().filter_map(|variable| Some(reference(variable, "symbol")?.0));
        match context.runs {
            Runs::Initially => self.loose.initialised.extend(addresses.clone()),
            _ => self.loose.driven.extend(addresses.clone()),
        }
        let read = assigned(&node["right"]).into_iter().filter_map(|it| Some(reference(it, "symbol")?.0));
        self.loose.connect(reference(target, "symbol").unwrap_or_default().1, &context.module, read);
        if context.has_asynchronous_reset {
            self.reset_variables.extend(addresses.clone());
        }
        if node["isNonBlocking"] != true {
            self.overwritten.extend(addresses.map(|address| (context.block, address)));
        }
        if context.subroutine.is_none() && context.runs == Runs::Always {
            let reals =
                variables.iter().map(|variable| declarations::real_variable(variable, &context.module));
            self.obstacles.extend(reals.flatten());
        }
        // Yosys unpacks the low bits of a wider value, and the language the high ones.
        if text(target, "kind") == "Streaming" && width(target, types) != width(&node["right"], types) {
            self.obstacles.insert(Obstacle {
                module: context.module.clone(),
                token: if target["sliceSize"] == 0 { "{>>" } else { "{<<" }.into(),
                what: "a streaming target that is narrower than its value".into(),
            });
        }
    }

    fn check(&mut self, node: &Value, context: &Context) {
        let kind = text(node, "assertionKind");
        let keyword = if kind.starts_with("Cover") { "cover".into() } else { kind.to_lowercase() };
        let what = match context.runs {
            _ if text(node, "kind") == "ConcurrentAssertion" => Some(format!("this form of `{keyword}`")),
            _ if has_effect(&node["ifTrue"]) || has_effect(&node["ifFalse"]) => {
                Some(format!("an action block of `{keyword}` that does more than report"))
            }
            Runs::Initially if keyword == "assume" => {
                Some("`assume` in an `initial` block that also assigns".into())
            }
            Runs::Finally => Some(format!("`{keyword}` in a `final` block")),
            _ => None,
        };
        let token =
            context.label.clone().filter(|label| label.starts_with(crate::source::HOOK)).unwrap_or(keyword);
        self.obstacles.extend(what.map(|what| Obstacle { module: context.module.clone(), token, what }));
        self.impure.extend(context.subroutine);
    }

    pub fn finish(mut self, names: &HashMap<u64, String>, ast: &mut Ast) {
        ast.loads = self.loads;
        self.selects.finish(names, ast);
        for name in self.loose.initialised.iter().filter_map(|it| names.get(it)) {
            ast.initialised.entry(name.clone()).or_default();
        }
        ast.obstacles.extend(self.loose.obstacles());
        ast.obstacles.extend(self.overwritten.iter().filter_map(|both| self.sampled.remove(both)));
        ast.temporaries
            .extend(self.counters.difference(&self.shared).filter_map(|counter| names.get(counter).cloned()));
        for (array, width, signed) in self.indices {
            if let Some(name) = names.get(&array) {
                ast.indices.entry(name.clone()).or_default().insert((width, signed));
            }
        }
        let mut unvisited: Vec<_> = self.impure.iter().copied().collect();
        while let Some(impure) = unvisited.pop() {
            let callers =
                self.calls.iter().filter(|(_, callee)| *callee == impure).map(|(caller, _)| *caller);
            unvisited.extend(callers.filter(|caller| self.impure.insert(*caller)));
        }
        let guarded = self.guarded_calls.into_iter().filter(|(callee, _)| self.impure.contains(callee));
        let what = "a side effect in an operand of `&&`, `||` or `?:`";
        let guarded = guarded.map(|(_, module)| module).chain(self.guarded_effects);
        let guarded = guarded.map(|module| Obstacle { module, token: String::new(), what: what.into() });
        ast.obstacles.extend(guarded.chain(self.obstacles));
        ast.reset_variables =
            self.reset_variables.iter().filter_map(|variable| names.get(variable).cloned()).collect();
    }
}

fn width(expression: &Value, types: &Types) -> Option<u64> {
    match text(expression, "kind") {
        "Streaming" => list(expression, "streams").iter().map(|part| width(&part["operand"], types)).sum(),
        _ => types.parse(text(expression, "type")).map(|ty| ty.width()),
    }
}

fn is_check(node: &Value) -> bool {
    matches!(text(node, "kind"), "ImmediateAssertion" | "ConcurrentAssertion")
}

/// What an expression changes, if it is an assignment, an increment or a decrement.
pub fn target(node: &Value) -> Option<&Value> {
    match text(node, "kind") {
        "Assignment" => Some(&node["left"]),
        "UnaryOp" if text(node, "op").ends_with("crement") => Some(&node["operand"]),
        _ => None,
    }
}

/// The variables of which a target is made.
fn assigned(target: &Value) -> Vec<&Value> {
    match text(target, "kind") {
        "ElementSelect" | "RangeSelect" | "MemberAccess" => assigned(&target["value"]),
        "Conversion" => assigned(&target["operand"]),
        "Concatenation" => list(target, "operands").iter().flat_map(assigned).collect(),
        _ => vec![target],
    }
}

/// Whether a statement may do more than print or stop a simulation.
fn has_effect(statement: &Value) -> bool {
    let is_call = |node: &Value| {
        text(node, "kind") == "ExpressionStatement" && reference(&node["expr"], "subroutine").is_some()
    };
    any(statement, &|node| is_call(node) || target(node).is_some() || is_check(node))
}
