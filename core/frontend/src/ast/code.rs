//! Walks statements and expressions.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::indices::Indices;
use super::loose::LooseEnds;
use super::types::Types;
use super::{Ast, Load, Obstacle, any, declarations, list, loads, reference, text};
use crate::source::Origin;

const GUARDED_EFFECT: &str = "a side effect in an operand of `&&`, `||` or `?:`";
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
    /// A subroutine that is called in an operand that is not always evaluated, and the obstacle that an effect would be.
    guarded_calls: BTreeSet<(u64, Obstacle)>,
    subroutines: HashMap<u64, Origin>,
    /// The variables outside every module. Yosys stops if one is used.
    pub globals: HashSet<u64>,
    dead_ranges: BTreeSet<String>,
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
    pub module: String,
    pub item: Option<Origin>,
    subroutine: Option<u64>,
    runs: Runs,
    /// The address of the procedural block.
    block: u64,
    /// The sampled-value function that the current node is an argument of.
    sampling: Option<&'static str>,
    /// The counters of the enclosing loops.
    pub counters: Vec<u64>,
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
    pub fn new(module: &str, item: Option<Origin>, subroutine: Option<u64>) -> Context {
        Context { module: module.into(), item, subroutine, ..Context::default() }
    }

    pub fn obstacle(&self, token: &str, what: impl Into<String>) -> Obstacle {
        Obstacle { module: self.module.clone(), item: self.item, token: token.into(), what: what.into() }
    }
}

impl Code {
    pub fn subroutine(&mut self, node: &Value, context: &Context, types: &Types) {
        if list(node, "arguments").iter().any(|argument| text(argument, "direction") != "In") {
            self.impure.extend(context.subroutine);
        }
        self.subroutines.extend(context.subroutine.zip(context.item));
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
            "SignalEvent" if node["expr"]["type"] == "event" => {
                self.obstacles.insert(context.obstacle("@", "a wait for a named event"));
            }
            "Invalid" => self.dead_ranges.extend([context.module.clone()]),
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
                if self.globals.contains(&address) && node["constant"].is_null() {
                    self.obstacles.insert(context.obstacle(name, format!("the global variable `{name}`")));
                }
                // Yosys samples the value that the block has just assigned.
                let function = context.sampling?;
                let what = format!("`{function}` of `{name}`, which the same block assigns with `=`");
                self.sampled.insert((context.block, address), context.obstacle(function, what));
            }
            "RangeSelect" if text(node, "selectionKind").starts_with("Indexed") => {
                self.selects.select(&node["value"], &node["left"], context, types);
            }
            "ElementSelect" => {
                let (value, selector) = (&node["value"], &node["selector"]);
                self.selects.select(value, selector, context, types);
                let (array, _) = reference(value, "symbol")?;
                let index = types.parse(text(selector, "type"))?;
                self.indices.insert((array, index.width(), index.is_signed()));
            }
            "Call" if let Some(function) = SAMPLING.into_iter().find(|name| node["subroutine"] == *name) => {
                return Some(Context { sampling: Some(function), ..context.clone() });
            }
            "Call" => {
                self.loads.extend(loads::load(node, context, types));
                let (callee, name) = reference(node, "subroutine")?;
                self.calls.extend(context.subroutine.map(|caller| (caller, callee)));
                self.guarded_calls
                    .extend(context.is_guarded.then(|| (callee, context.obstacle(name, GUARDED_EFFECT))));
            }
            _ if is_check(node) => self.check(node, context),
            _ => {
                let target = target(node)?;
                self.obstacles.extend(context.is_guarded.then(|| context.obstacle("", GUARDED_EFFECT)));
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
            let reals = variables.iter().filter_map(|variable| declarations::real_variable(variable));
            self.obstacles.extend(
                reals.map(|(name, ty)| context.obstacle(name, format!("the `{ty}` variable `{name}`"))),
            );
        }
        // Yosys unpacks the low bits of a wider value, and the language the high ones.
        if text(target, "kind") == "Streaming" && width(target, types) != width(&node["right"], types) {
            let token = if target["sliceSize"] == 0 { "{>>" } else { "{<<" };
            self.obstacles
                .insert(context.obstacle(token, "a streaming target that is narrower than its value"));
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
        self.obstacles.extend(what.map(|what| context.obstacle(&keyword, what)));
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
        let mut guarded: HashSet<u64> = self.guarded_calls.iter().map(|(callee, _)| *callee).collect();
        let mut unvisited: Vec<_> = guarded.iter().copied().collect();
        while let Some(subroutine) = unvisited.pop() {
            let callees =
                self.calls.iter().filter(|(caller, _)| *caller == subroutine).map(|(_, callee)| *callee);
            unvisited.extend(callees.filter(|callee| guarded.insert(*callee)));
        }
        ast.guarded_subroutines = guarded.iter().filter_map(|it| self.subroutines.get(it).copied()).collect();
        let effects = self.guarded_calls.into_iter().filter(|(callee, _)| self.impure.contains(callee));
        ast.obstacles.extend(effects.map(|(_, obstacle)| obstacle).chain(self.obstacles));
        ast.dead_ranges = self.dead_ranges;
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
