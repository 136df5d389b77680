//! Runs a design in the interpreter, by the names that its sources use.

use cairn_model::symbols::Check;
use cairn_model::{Bv, Design, Interpreter, NodeId, Sort, Value};
use fastrand::Rng;

pub struct Run<'d> {
    design: &'d Design,
    interpreter: Interpreter<'d>,
    rng: Rng,
    has_begun: bool,
}

impl<'d> Run<'d> {
    /// Whatever the design leaves open follows from the seed: first values, unknowns and inputs.
    pub fn new(design: &'d Design, seed: u64) -> Run<'d> {
        let mut rng = Rng::with_seed(seed);
        let model = &design.model;
        let mut any = |sort: Sort| Value::filled(sort, random(&mut rng, sort.word_width()));
        let initial = model.states().iter().map(|state| any(model.sort(state.node))).enumerate().collect();
        Run { design, interpreter: Interpreter::new(model, &initial), rng, has_begun: false }
    }

    /// Moves to the next cycle, or the first. The inputs that are not given are random.
    pub fn cycle(&mut self, given: &[(&str, u64)]) -> &Self {
        if std::mem::replace(&mut self.has_begun, true) {
            self.interpreter.advance();
        }
        let model = &self.design.model;
        let mut inputs: Vec<_> =
            model.inputs().iter().map(|input| random(&mut self.rng, model.width(*input))).collect();
        for (name, value) in given {
            let node = self.node(name);
            let place = model.inputs().iter().position(|input| *input == node).expect("a free input");
            inputs[place] = Bv::new(model.width(node), *value);
        }
        self.interpreter.evaluate(&inputs);
        self
    }

    pub fn value(&self, node: NodeId) -> &Value {
        self.interpreter.value(node)
    }

    pub fn get(&self, name: &str) -> u64 {
        self.value(self.node(name)).bv().to_u64().unwrap()
    }

    /// The assertions and then the assumptions that do not hold in this cycle.
    pub fn broken(&self) -> Vec<&'d Check> {
        let Design { model, symbols } = self.design;
        let failed = model.bads.iter().map(|bad| self.interpreter.holds(*bad));
        let violated = model.constraints.iter().map(|constraint| !self.interpreter.holds(*constraint));
        let checks = symbols.assertions.iter().chain(&symbols.assumptions);
        checks.zip(failed.chain(violated)).filter(|(_, broken)| *broken).map(|(check, _)| check).collect()
    }

    pub fn broken_names(&self) -> Vec<&'d str> {
        self.broken().into_iter().map(|check| check.name.as_str()).collect()
    }

    fn node(&self, name: &str) -> NodeId {
        let signals = &self.design.symbols.signals;
        signals.get(name).unwrap_or_else(|| panic!("no `{name}` among {:?}", signals.keys())).node
    }
}

/// Often small, a small negative number or an extreme, where arithmetic has its corners.
fn random(rng: &mut Rng, width: u32) -> Bv {
    let (shape, low) = (if width < 4 { 0 } else { rng.u8(..8) }, rng.u32(..8));
    Bv::from_bits((0..width).map(|place| match shape {
        4 | 5 if place >= low => false,
        6 if place >= low => true,
        7 => (place == width - 1) == (low < 4),
        _ => rng.bool(),
    }))
}
