//! Walks the hierarchy, and names what each scope declares.

use std::collections::{HashMap, HashSet};

use cairn_model::symbols::{Constant, Type};
use serde_json::Value;

use super::code::{Code, Context};
use super::types::Types;
use super::{Ast, Instance, attribute, declarations, item, list, loops, reference, text, values};
use crate::source::{HOOK, TOP_PORT};

pub fn walk(root: &Value) -> Ast {
    let mut walk = Walk::default();
    for member in list(root, "members") {
        if text(member, "kind") == "Instance" {
            walk.top(&member["body"]);
        } else {
            walk.members(member, Scope::default());
        }
    }
    let Walk { mut ast, code, names, port_members, aliases, .. } = walk;
    let set = code.loose.driven.iter();
    let set: HashSet<_> = set.map(|address| aliases.get(address).unwrap_or(address)).collect();
    ast.interface_inputs =
        port_members.iter().filter(|it| !set.contains(it)).map(|it| names[it].clone()).collect();
    code.finish(&names, &mut ast);
    ast
}

#[derive(Default)]
struct Walk {
    ast: Ast,
    types: Types,
    code: Code,
    /// The names of variables and nets, by address.
    names: HashMap<u64, String>,
    starts: loops::Starts,
    /// The variables and nets of the interfaces on the top's ports.
    port_members: Vec<u64>,
    /// The variable or net behind each port of a modport.
    aliases: HashMap<u64, u64>,
}

#[derive(Clone, Copy, Default)]
struct Scope<'s> {
    /// The prefix of the names that the scope declares.
    prefix: &'s str,
    module: &'s str,
    /// The address of the subroutine that the scope is in.
    subroutine: Option<u64>,
    /// Whether the scope is an interface on a port of the top.
    is_top_port: bool,
}

impl Walk {
    fn top(&mut self, body: &Value) {
        let module = text(body, "name");
        self.ast.tops.push(module.into());
        for member in list(body, "members") {
            let name = text(member, "name").into();
            match text(member, "kind") {
                "Port" => self.ast.ports.push(name),
                "Parameter" | "TypeParameter" if member["isLocal"] == false => self.ast.parameters.push(name),
                _ => {}
            }
        }
        self.members(body, Scope { module, ..Scope::default() });
    }

    fn members(&mut self, node: &Value, scope: Scope) {
        list(node, "members").iter().for_each(|member| self.member(member, text(member, "name"), scope));
    }

    fn member(&mut self, node: &Value, name: &str, scope: Scope) {
        let path = format!("{}{name}", scope.prefix);
        let prefix = if name.is_empty() { path.clone() } else { format!("{path}.") };
        let inner = Scope { prefix: &prefix, ..scope };
        let address = node["addr"].as_u64().unwrap_or_default();
        let context = Context::new(scope.module, item(node), scope.subroutine);
        self.ast.items.extend(context.item.filter(|_| text(node, "kind") != "Subroutine"));
        match declarations::obstacle(node) {
            Some(what) if matches!(text(node, "kind"), "Net" | "Variable") => {
                _ = self.ast.unmodelled.insert(path.clone(), what)
            }
            Some(what) => _ = self.ast.obstacles.insert(context.obstacle(name, what)),
            None => {}
        }
        match text(node, "kind") {
            "Package" => self.members(node, Scope { prefix: &format!("{name}::"), module: name, ..scope }),
            "Instance" => {
                self.ast.instances.insert(path.clone(), instance(&node["body"]));
                let (module, is_top_port) =
                    (text(&node["body"], "name"), attribute(node, TOP_PORT).is_some());
                self.members(&node["body"], Scope { module, is_top_port, ..inner });
                self.code.visit(&node["connections"], &context, &self.types);
            }
            "InstanceArray" => {
                let bounds = text(node, "range").trim_matches(['[', ']']).split(':');
                let low = bounds.filter_map(|bound| bound.parse::<i64>().ok()).min().unwrap_or_default();
                for (index, element) in (low..).zip(list(node, "members")) {
                    self.member(element, &format!("{name}[{index}]"), scope);
                }
            }
            "GenerateBlockArray" => {
                let members = list(node, "members").iter();
                for block in members.filter(|block| text(block, "kind") == "GenerateBlock") {
                    self.member(block, &format!("{name}[{}]", text(&block["members"][0], "value")), scope);
                }
            }
            "GenerateBlock" if node["isUninstantiated"] == true => {}
            "GenerateBlock" | "StatementBlock" => self.members(node, inner),
            "Subroutine" => {
                self.members(node, Scope { subroutine: Some(address), ..inner });
                self.code.subroutine(
                    node,
                    &Context::new(scope.module, context.item, Some(address)),
                    &self.types,
                );
            }
            "Variable" | "Net" | "FormalArgument" => {
                if let Some(ty) = self.types.parse(text(node, "type")) {
                    let first = values::parse(text(&node["initializer"], "constant"), &ty);
                    let first = first.filter(|_| text(node, "kind") == "Variable");
                    self.ast.initialised.extend(first.map(|first| (path.clone(), Some(first))));
                    let is_two_state = self.types.is_two_state(text(node, "type"));
                    self.ast.two_state.extend(is_two_state.then(|| path.clone()));
                    self.ast.types.entry(path.clone()).or_insert(ty);
                }
                if let Some(subroutine) = scope.subroutine {
                    self.code.locals.insert(address, subroutine);
                    self.ast.temporaries.insert(path.clone());
                } else if scope.module.is_empty() || scope.prefix.ends_with("::") {
                    self.code.globals.insert(address);
                } else if scope.is_top_port
                    && (node["initializer"].is_null() || text(node, "kind") == "Variable")
                    && !name.contains(HOOK)
                {
                    self.port_members.push(address);
                }
                self.names.insert(address, path);
                let is_initialised = text(node, "kind") == "Variable" && node["initializer"].is_object();
                self.code.loose.initialised.extend(is_initialised.then_some(address));
                self.starts.extend(loops::constant(&node["initializer"]).map(|first| (address, first)));
                self.code.visit(&node["initializer"], &context, &self.types);
            }
            "Port" | "ModportPort" => {
                let inside = reference(node, "internalSymbol").map(|(address, _)| address);
                self.aliases.extend(inside.map(|inside| (address, inside)));
                self.code.shared.extend(inside);
            }
            "Modport" => self.members(node, inner),
            "Parameter" => {
                if let Some(ty) = self.types.parse(text(node, "type")) {
                    self.constant(path, node, ty);
                }
            }
            "TypeParameter" => {
                let ty = self.types.parse(text(node, "type"));
                self.types.define_parameter(format!("{}.{name}", scope.module), ty);
            }
            "TypeAlias" => {
                if let Some(ty) = self.types.parse(text(node, "target")) {
                    self.types.define(address, ty, text(node, "target"));
                }
            }
            "EnumType" => self.enumeration(node, address, scope),
            "ProceduralBlock" | "ContinuousAssign" | "PrimitiveInstance" => {
                let most = self.ast.rounds.entry(scope.module.into()).or_default();
                *most = loops::rounds(&node["body"], &self.starts).max(*most);
                self.code.visit(node, &context, &self.types)
            }
            _ => {}
        }
    }

    fn enumeration(&mut self, node: &Value, address: u64, scope: Scope) {
        let Some(Type::Vector { range, signed }) = self.types.parse(text(node, "baseType")) else { return };
        let key = |member: &Value| format!("{}{}", scope.prefix, text(member, "name"));
        let base = Type::Vector { range, signed };
        let known = |member: &&Value| values::parse(text(member, "value"), &base).is_some();
        let members: Vec<_> = list(node, "members").iter().filter(known).collect();
        let ty = Type::Enum { range, signed, members: members.iter().copied().map(key).collect() };
        members.into_iter().for_each(|member| self.constant(key(member), member, ty.clone()));
        self.types.define(address, ty, text(node, "baseType"));
    }

    fn constant(&mut self, key: String, node: &Value, ty: Type) {
        if let Some(value) = values::parse(text(node, "value"), &ty) {
            self.ast.constants.insert(key, Constant { value, ty });
        }
    }
}

fn instance(body: &Value) -> Instance {
    let of_kind = |kind| list(body, "members").iter().filter(move |member| text(member, "kind") == kind);
    let outputs = of_kind("Port").filter(|port| text(port, "direction") != "In");
    let inside = |port| reference(port, "internalSymbol").map_or(text(port, "name"), |(_, name)| name);
    Instance {
        module: text(body, "name").into(),
        outputs: outputs.map(|port| inside(port).into()).collect(),
        interface: of_kind("InterfacePort").next().map(|port| text(port, "name").into()),
    }
}
