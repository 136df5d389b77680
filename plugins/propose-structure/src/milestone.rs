//! The summits and landmarks that a failing trace passes, which tell its story.

use cairn_sdk::exchange::{Candidate, Context, Status};
use cairn_sdk::model::{Design, Interpreter, Trace};
use cairn_search::shape::Shape;

use crate::landmark::{self, Kind};
use crate::{List, ascent, equals, id};

const SUMMITS: usize = 3;
/// The story length from which what happens in the first few cycles, or to a mere mode, is no longer told.
const ENOUGH: usize = 3;

pub fn add(list: &mut List, design: &'static Design, shape: &Shape, context: &Context, trace: &Trace) {
    // What a waypoint that was reached already says is no news.
    let reached = context.waypoints.iter().filter(|known| known.status == Status::Checked);
    let told: Vec<&str> = reached.flat_map(|known| known.candidate.predicate.split(" && ")).collect();
    let is_news = |candidate: &Candidate| !told.contains(&&candidate.predicate[..]);
    let summits = ascent::summits(design, shape, trace).into_iter().take(SUMMITS);
    summits.filter(is_news).for_each(|summit| drop(list.mention(summit)));

    let landmarks = landmark::all(design, shape);
    let reset = design.symbols.reset().map_or(0, |reset| reset.cycles as usize);
    // For each landmark, the first cycle at it, and whether it is later back at its value after reset.
    let mut passes = vec![(None, false); landmarks.len()];
    let mut run = Interpreter::new(&design.model, &trace.initial);
    for (cycle, inputs) in trace.inputs.iter().enumerate() {
        for (landmark, (first, returns)) in landmarks.iter().zip(&mut passes).filter(|_| cycle >= reset) {
            let value = run.value(landmark.register).bv().to_u64();
            *returns |= first.is_some() && value == Some(landmark.rest);
            *first = first.or((value == Some(landmark.value)).then_some(cycle));
        }
        run.evaluate(inputs);
        run.advance();
    }
    let passes = landmarks.iter().zip(passes);
    let mut passed: Vec<_> =
        passes.filter_map(|(landmark, (first, returns))| Some((landmark, first?, returns))).collect();
    // What took longest to happen says most.
    passed.sort_by_key(|&(landmark, first, _)| (landmark.kind == Kind::Mode, std::cmp::Reverse(first)));
    for (landmark, first, returns) in passed {
        let is_slight = landmark.kind == Kind::Mode || 16 * first < trace.inputs.len();
        if is_slight && list.new >= ENOUGH || !is_news(&landmark.candidate()) && list.new > 1 {
            continue;
        }
        let Some(there) = list.mention(landmark.candidate()) else { continue };
        if returns && matches!(landmark.kind, Kind::Carry | Kind::End) {
            list.add(Candidate {
                id: id(&landmark.signal, "wraps"),
                predicate: equals(&landmark.signal, &landmark.rest_text),
                after: vec![there],
                rationale: format!(
                    "On the way to the failure, {} comes round to its value after reset.",
                    landmark.signal
                ),
                evidence: landmark.evidence.clone(),
                ..Candidate::default()
            });
        }
    }
}
