//! An inferred reset may come again at any time, which would undo most of what a search has reached. So most
//! searches are *quiet*: they get the model in which it does not. No proof is taken from those.

use cairn_kernel::Query;
use cairn_model::symbols::Interface;
use cairn_model::{Bv, Design, Model, NodeId, Op, Substitution, Trace};

use super::Problem;

impl Problem {
    /// The inputs that make the inferred resets active again.
    pub(crate) fn returns(&self) -> impl Iterator<Item = NodeId> {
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

    /// Takes the second resets out of a copy of the design, which may have more logic. The copy keeps its inputs. Gives
    /// the substitution, to apply to other nodes of the copy.
    pub fn quieten(&self, design: &mut Design) -> Substitution {
        if let Interface::Rtl { resets, .. } = &mut design.symbols.interface {
            for reset in resets.iter_mut().filter(|it| it.again.is_some()) {
                (reset.again, reset.returns) = (None, false);
            }
        }
        let mut substitution: Substitution =
            self.returns().map(|it| (it, design.model.boolean(false))).collect();
        substitution.apply_to(design);
        substitution
    }

    /// Takes the second resets out of these cycles of a trace, and says whether they had any.
    pub fn quieten_trace(&self, trace: &mut Trace, cycles: std::ops::Range<usize>) -> bool {
        let mut had_any = false;
        for node in self.returns() {
            let Op::Input(place) = *self.design.model.op(node) else { continue };
            for value in trace.inputs[cycles.clone()].iter_mut().filter_map(|row| row.get_mut(place as usize))
            {
                had_any |= !std::mem::replace(value, Bv::zero(1)).is_zero();
            }
        }
        had_any
    }
}
