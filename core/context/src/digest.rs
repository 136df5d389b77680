//! A trace in a few words: where it ends, and what happened on its last leg.

use cairn_exchange::Candidate;
use cairn_hunt::Problem;
use cairn_model::symbols::{Kind, Range, Symbols, Type};
use cairn_model::{Bv, Interpreter, Sort, Trace};
use cairn_sva::leaf;

use crate::design::number;
use crate::graph::Ranked;
use crate::record::Record;

const REGISTERS: usize = 20;
const WIDEST_REGISTER: u32 = 4096;
const INPUTS: usize = 8;
/// How many of a state machine's last states are listed.
const STATES: usize = 6;

/// A value by the name of its enum member, if it has one.
pub fn value(symbols: &Symbols, value: &Bv, ty: &Type) -> String {
    let members = if let Type::Enum { members, .. } = ty { &members[..] } else { &[] };
    let member = members.iter().find(|it| symbols.constants.get(*it).is_some_and(|it| it.value == *value));
    member.map_or_else(|| number(value, ty), |member| leaf(member).into())
}

/// Sums up a trace whose last leg begins in cycle `first` and aimed at `goal`.
pub fn digest(
    problem: &Problem,
    ranked: &[Ranked],
    trace: &Trace,
    first: usize,
    goal: Option<&Candidate>,
) -> Record {
    let (mut model, symbols) = (problem.design.model.clone(), &problem.design.symbols);
    // A signed measure is climbed with its sign bit flipped, and is shown as it is written.
    let term = |text: &String| {
        let term = cairn_sva::parse(text).ok()?;
        let value = term.value(&mut model, symbols).ok()?;
        let signed = term.measure(&mut model, symbols).ok()? != value;
        Some((
            value,
            Type::Vector { range: Range { left: i64::from(model.width(value)) - 1, right: 0 }, signed },
        ))
    };
    let measure = Vec::from_iter(goal.iter().flat_map(|goal| &goal.measure).filter_map(term));
    let of = |kind, widest, most| -> Vec<(&Ranked, Vec<Bv>)> {
        let fits = |it: &&Ranked| {
            it.signal.kind == kind && matches!(model.sort(it.node), Sort::Bv(n) if n <= widest)
        };
        ranked.iter().filter(fits).take(most).map(|it| (it, Vec::new())).collect()
    };
    let (mut registers, mut inputs) =
        (of(Kind::Register, WIDEST_REGISTER, REGISTERS), of(Kind::Input, 8, INPUTS));
    let first = first
        .max(symbols.reset().map_or(0, |it| it.cycles as usize))
        .min(trace.inputs.len().saturating_sub(1));
    let mut run = Interpreter::new(&model, &trace.initial);
    for (cycle, row) in trace.inputs.iter().enumerate() {
        if cycle > 0 {
            run.advance();
        }
        run.evaluate(row);
        for (signal, values) in registers.iter_mut().chain(&mut inputs).filter(|_| cycle >= first) {
            values.push(run.value(signal.node).bv().clone());
        }
    }
    let register = |(it, mut values): (&Ranked, Vec<Bv>)| {
        values.dedup();
        let show = |bits: &Bv| value(symbols, bits, &it.signal.ty);
        let order = |bits: &&Bv| (it.signal.ty.is_signed() != bits.bit(bits.width() - 1), bits.to_big());
        let (end, low, high) =
            (values.last()?, values.iter().min_by_key(order)?, values.iter().max_by_key(order)?);
        let history = match it.signal.ty {
            _ if values.len() == 1 => String::new(),
            Type::Enum { .. } => {
                let before = values[values.len().saturating_sub(STATES)..values.len() - 1].iter().map(show);
                format!(" after {}", before.collect::<Vec<_>>().join(" "))
            }
            _ if end.width() == 1 || end.width() > 64 => String::new(),
            _ => format!(" in {}..{}", show(low), show(high)),
        };
        Some((values.len() > 1, format!("{}={}{history}", it.name, show(end))))
    };
    let registers: Vec<_> = registers.into_iter().filter_map(register).collect();
    let those =
        |moved| registers.iter().filter(|it| it.0 == moved).map(|it| &*it.1).collect::<Vec<_>>().join(", ");
    let input = |(it, values): (&Ranked, Vec<Bv>)| {
        format!("{} {}", it.name, values.iter().filter(|bit| !bit.is_zero()).count())
    };
    let term = |(node, ty): &(_, Type)| number(run.value(*node).bv(), ty);
    Record::default()
        .with("cycle", trace.inputs.len().saturating_sub(1))
        .with("measure", measure.iter().map(term).collect::<Vec<_>>())
        .with("moved", those(true))
        .with("unchanged", those(false))
        .with("cycles_with_input_set", inputs.into_iter().map(input).collect::<Vec<_>>().join(", "))
}
