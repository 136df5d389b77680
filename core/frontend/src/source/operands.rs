//! The wires that carry the clocks and the expressions of a property, or of a sequence whose end point is read.

use cairn_sva::temporal::{self, Event, Library, Obstacle, Purpose, Spec};
use cairn_sva::token::{Place, Token};

use super::hook::{Edge, EndPoint};
use super::rewrite::{Rewriter, code};
use super::sampling::{Sampling, unsupported};
use super::{HOOK, Role};

/// The most sequences that may read each other's end points in a row.
const MAX_END_POINTS: usize = 8;

impl<'p, 't> Rewriter<'p, 't> {
    /// The event of each clock of a property. There are none if it has no clock and needs none.
    pub fn clocks(&self, spec: &Spec<'t>, sampling: &Sampling<'p, 't>) -> Result<Vec<Event<'t>>, Obstacle> {
        let written = Vec::from_iter(spec.clocks.iter().flatten().cloned());
        if written.len() == spec.clocks.len() {
            return Ok(written);
        }
        // With nothing to inherit, the clock of a named sequence is the only one that can be meant.
        match self.clock(sampling)?.or(written.first().filter(|_| written.len() == 1).cloned()) {
            Some(inherited) => {
                Ok(spec.clocks.iter().map(|own| own.as_ref().unwrap_or(&inherited).clone()).collect())
            }
            None if written.is_empty() && spec.is_instant() => Ok(Vec::new()),
            None if written.is_empty() => {
                unsupported("it has no clock; give it one, or a `default clocking`")
            }
            None => unsupported("it has several clocks, and a part with none"),
        }
    }

    /// Declares the parts of `hook` that carry a property, and returns the edges of its clocks.
    pub fn operands(
        &mut self,
        (hook, place): (usize, Place),
        spec: &Spec<'t>,
        clocks: &[Event<'t>],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Edge>, Obstacle> {
        let leading = spec.leading_clock();
        let on =
            |clock: usize| Sampling { clock: clocks.get(clock).cloned(), is_concurrent: true, ..*sampling };
        let edges = self.edges((hook, place), clocks, leading, &on(leading))?;
        for variable in &spec.variables {
            let pattern = format!("var % {};", &variable.alias[1..]);
            self.hoisted.push((code(place, &pattern, &[&variable.ty]), sampling.hook));
        }
        for (number, leaf) in spec.leaves.iter().enumerate() {
            let tokens =
                self.scopes.with_clocking_inputs(&leaf.tokens, leaf.clock.and_then(|it| clocks.get(it)))?;
            let value = self.probed(&tokens, &on(leaf.clock.unwrap_or(leading)))?;
            let name = format!("{HOOK}{hook}${number}");
            let declaration = match leaf.purpose {
                Purpose::Condition => code(place, &format!("wire {name} = !(!(%));"), &[&value]),
                Purpose::Count => code(place, &format!("wire [63:0] {name} = %;"), &[&value]),
                Purpose::Value(to) => code(
                    place,
                    &format!("var % {name}; assign {name} = %;"),
                    &[&spec.variables[to].ty, &value],
                ),
            };
            self.hoisted.push((declaration, sampling.hook));
        }
        Ok(edges)
    }

    /// Declares the parts of `hook` that carry the edges of some clocks, those of the `leading` one first.
    pub fn edges(
        &mut self,
        (hook, place): (usize, Place),
        clocks: &[Event<'t>],
        leading: usize,
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Edge>, Obstacle> {
        let mut all = Vec::from_iter(
            clocks.iter().enumerate().flat_map(|(at, it)| it.edges.iter().map(move |it| (at, it))),
        );
        all.sort_by_key(|&(clock, _)| clock != leading);
        for (number, (_, edge)) in all.iter().enumerate() {
            if edge.is_any_change && self.scopes.find(None, &edge.signal[0].text)?.is_some() {
                return unsupported(format!("the sequence `{}` as a clocking event", edge.signal[0].text));
            }
            let (signal, gate) = (self.probed(&edge.signal, sampling)?, self.probed(&edge.gate, sampling)?);
            let range =
                if edge.is_any_change { code(place, "[$bits(%)-1:0]", &[&signal]) } else { Vec::new() };
            let gate = if gate.is_empty() { code(place, "1", &[]) } else { gate };
            let pattern =
                format!("wire % {HOOK}{hook}$clock{number} = %; wire {HOOK}{hook}$gate{number} = !(!(%));");
            self.hoisted.push((code(place, &pattern, &[&range, &signal, &gate]), sampling.hook));
        }
        Ok(all.into_iter().map(|(clock, edge)| Edge { clock, rising: edge.rising }).collect())
    }

    /// The wire that stands for a call of a sequence's method, such as `s.triggered`.
    pub fn end_point(
        &mut self,
        call: &[Token<'t>],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        let [sequence @ .., _, method] = call else { unreachable!("a call ends in its method") };
        if !sampling.is_concurrent {
            return unsupported(format!("`.{}` outside a concurrent property", method.text));
        } else if sampling.end_points == MAX_END_POINTS {
            return unsupported(format!(
                "`.{}` that is recursive, or nested over {MAX_END_POINTS} deep",
                method.text
            ));
        }
        let spec = temporal::parse(sequence, &self.scopes, "")?;
        if !spec.variables.is_empty() {
            return unsupported("a local variable in a sequence whose end point is read");
        }
        let (mut clocks, is_matched) = (self.clocks(&spec, sampling)?, method.is("matched"));
        if is_matched {
            let reader = self.clock(sampling)?.filter(|_| !clocks.is_empty());
            clocks.push(reader.map_or_else(|| unsupported("`.matched` with no clock"), Ok)?);
        }
        let (hook, wire) = self.hook(method.place, Role::Floating);
        let inner = Sampling { clock: None, end_points: sampling.end_points + 1, ..*sampling };
        let edges = self.operands((hook, method.place), &spec, &clocks, &inner)?;
        self.hooks[hook].role = Role::EndPoint(Box::new(EndPoint { spec, edges, is_matched }));
        self.hoisted.push((code(method.place, &format!("wire {wire};"), &[]), sampling.hook));
        Ok(code(method.place, &wire, &[]))
    }
}
