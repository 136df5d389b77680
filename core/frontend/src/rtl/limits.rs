//! Refuses a variable or a loop that is too large, before Yosys spends its time on it.

use cairn_model::MAX_WIDTH;
use cairn_model::symbols::Type;

use crate::ast::Ast;
use crate::source::Program;
use crate::yosys::MAX_ROUNDS;
use crate::{Error, Refusal};

const MAX_WORDS: u64 = 1 << 26;
const MAX_MEMORY_BITS: u64 = 1 << 32;

pub fn check(ast: &Ast, program: &Program) -> Result<(), Error> {
    let refusal = |(name, ty): (&String, &Type)| {
        let word = word(ty).width();
        let what = match ty.width() {
            _ if word > MAX_WIDTH.into() => format!("`{name}`, which has over {MAX_WIDTH} bits"),
            bits if bits > MAX_MEMORY_BITS || bits / word.max(1) > MAX_WORDS => {
                format!("`{name}`, which has over {MAX_WORDS} words or {MAX_MEMORY_BITS} bits")
            }
            _ => return None,
        };
        let (scope, own) = name.rsplit_once('.').unwrap_or(("", name));
        let mut around = ast.instances.iter().rev().filter(|(path, _)| scope.starts_with(*path));
        let module = around.next().map(|(_, instance)| &instance.module).or(ast.tops.first())?;
        Some(Refusal { at: program.find(module, own), what })
    };
    let loops =
        ast.rounds.iter().filter(|(_, rounds)| **rounds > MAX_ROUNDS.into()).map(|(module, _)| Refusal {
            at: program.find(module, ""),
            what: format!("a nest of loops in `{module}` with over {MAX_ROUNDS} iterations"),
        });
    let refusals: Vec<_> = ast.types.iter().filter_map(refusal).chain(loops).collect();
    if refusals.is_empty() { Ok(()) } else { Err(Error::refused(refusals)) }
}

fn word(ty: &Type) -> &Type {
    match ty {
        Type::Array { element, packed: false, .. } => word(element),
        _ => ty,
    }
}
