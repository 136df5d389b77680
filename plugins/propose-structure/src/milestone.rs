//! The landmarks that a failing trace passes, which help to tell its story.

use cairn_sdk::exchange::Candidate;
use cairn_sdk::model::{Design, Interpreter, Trace};

use crate::landmark::{Kind, Landmark};
use crate::{List, equals, id};

pub fn add(list: &mut List, design: &Design, landmarks: &[Landmark], trace: &Trace) {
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
    let passed = landmarks
        .iter()
        .zip(passes)
        .filter_map(|(landmark, (first, returns))| Some((landmark, first?, returns)));
    let mut passed: Vec<_> = passed.collect();
    // What took longest to happen says most.
    passed.sort_by_key(|&(landmark, first, _)| (landmark.kind == Kind::Mode, std::cmp::Reverse(first)));
    for (landmark, _, returns) in passed {
        let Some(there) = list.add(landmark.candidate()) else { continue };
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
