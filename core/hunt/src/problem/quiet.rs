//! An inferred reset may come again at any time, which would undo most of what a search has reached. So most
//! searches are *quiet*: they get the model in which it does not. No proof is taken from those.

use cairn_kernel::Query;
use cairn_model::symbols::Interface;
use cairn_model::{Bv, Design, Model, NodeId, Op, PackedTrace, Substitution};

use super::Problem;

impl Problem {
    /// The inputs that make the inferred resets active again.
    pub fn returns(&self) -> impl Iterator<Item = NodeId> {
        self.design.symbols.resets().iter().filter_map(|reset| reset.again)
    }

    /// One bit: no inferred reset comes again in this cycle.
    pub(crate) fn is_quiet(&self, model: &mut Model) -> NodeId {
        let any = model.any(self.returns());
        model.not(any)
    }

    /// Restricts a query to quiet runs.
    pub fn quiet_query(&self, query: &Query) -> Query {
        self.kernel.query(|model| {
            *model = query.model().clone();
            let is_quiet = self.is_quiet(model);
            (query.goal(), model.and(query.holding(), is_quiet))
        })
    }

    /// Takes the second resets out of a copy of the design, which may have more logic. The copy keeps its inputs.
    pub fn quieten(&self, design: &mut Design) {
        if let Interface::Rtl { resets, .. } = &mut design.symbols.interface {
            for reset in resets.iter_mut().filter(|it| it.again.is_some()) {
                (reset.again, reset.returns) = (None, false);
            }
        }
        let mut substitution: Substitution =
            self.returns().map(|it| (it, design.model.boolean(false))).collect();
        substitution.apply_to(design);
    }

    /// Takes the second resets out of these cycles of a trace, and says whether they had any.
    pub fn quieten_trace(&self, trace: &mut PackedTrace, cycles: std::ops::Range<usize>) -> bool {
        let place = |node| {
            if let Op::Input(place) = *self.design.model.op(node) { Some(place as usize) } else { None }
        };
        let (places, mut had_any) = (Vec::from_iter(self.returns().filter_map(place)), false);
        if places.is_empty() {
            return false;
        }
        let quiet = trace.inputs.slice(cycles.clone()).map(|mut row| {
            places.iter().for_each(|&at| had_any |= !std::mem::replace(&mut row[at], Bv::zero(1)).is_zero());
            row
        });
        let mut rows = trace.inputs.slice(0..cycles.start);
        rows.append(&quiet, 0..quiet.len());
        rows.append(&trace.inputs, cycles.end..trace.inputs.len());
        trace.inputs = rows;
        had_any
    }
}
