//! Models built by hand, in the shapes that the front end gives them.

use cairn_model::symbols::{Clock, Interface, Kind, Port, Range, Reset, Signal, Type, Unknown};
use cairn_model::{BinaryOp, Design, NodeId, Sort, UnaryOp};

pub struct Builder(pub Design);

pub fn array(left: i64, right: i64, element: Type) -> Type {
    Type::Array { range: Range { left, right }, element: Box::new(element), packed: false, signed: false }
}

impl Builder {
    pub fn new(clock: Option<&str>) -> Builder {
        let clock = clock.map(|name| Clock { name: name.into(), rising: true });
        let mut design = Design::default();
        design.symbols.interface =
            Interface::Rtl { top: "unit".into(), clock, resets: Vec::new(), ports: Vec::new() };
        Builder(design)
    }

    pub fn typed(&mut self, name: &str, kind: Kind, node: NodeId, ty: Type) -> NodeId {
        self.0.symbols.signals.insert(name.into(), Signal { node, kind, ty, at: None });
        node
    }

    pub fn name(&mut self, name: &str, kind: Kind, node: NodeId) -> NodeId {
        self.typed(name, kind, node, Type::unsigned(self.0.model.width(node)))
    }

    pub fn port(&mut self, name: &str, node: NodeId) -> NodeId {
        let Interface::Rtl { ports, .. } = &mut self.0.symbols.interface else { unreachable!() };
        ports.push(Port { name: name.into(), node });
        self.name(name, Kind::Input, node)
    }

    pub fn input(&mut self, name: &str, width: u32) -> NodeId {
        let node = self.0.model.add_input(width);
        self.port(name, node)
    }

    pub fn register(&mut self, name: &str, width: u32) -> NodeId {
        let node = self.0.model.add_state(Sort::Bv(width));
        self.name(name, Kind::Register, node)
    }

    /// Gives the bit that is 1 while it is active. A name that ends in `_n` is active low.
    pub fn reset(&mut self, name: &str, cycles: u32, returns: bool) -> NodeId {
        let model = &mut self.0.model;
        let left = model.add_state(Sort::Bv(8));
        let [one, all] = [1, cycles].map(|value| model.number(8, value.into()));
        let (phase, fewer) = (model.unary(UnaryOp::RedOr, left), model.binary(BinaryOp::Sub, left, one));
        let next = model.ite(phase, fewer, left);
        model.set_init(left, all);
        model.set_next(left, next);
        let again = if returns { model.add_input(1) } else { model.boolean(false) };
        let (active, active_high) = (model.or(phase, again), !name.ends_with("_n"));
        let level = if active_high { active } else { model.not(active) };
        self.port(name, level);
        let Interface::Rtl { resets, .. } = &mut self.0.symbols.interface else { unreachable!() };
        resets.push(Reset {
            again: None,
            name: name.into(),
            active_high,
            cycles,
            phase,
            returns,
            is_inferred: false,
        });
        active
    }

    /// `if (reset) register <= 0; else if (enable) register <= register + step;`
    pub fn accumulate(&mut self, register: NodeId, reset: NodeId, enable: NodeId, step: NodeId) -> NodeId {
        let model = &mut self.0.model;
        let width = model.width(register);
        let (zero, step) = (model.number(width, 0), model.resize(step, width, false));
        let sum = model.binary(BinaryOp::Add, register, step);
        let kept = model.ite(enable, sum, register);
        let next = model.ite(reset, zero, kept);
        model.set_next(register, next);
        next
    }
}

pub const BENCH: &str = include_str!("bench.sv");

/// The module `unit` of [`BENCH`].
pub fn unit(cycles: u32, returns: bool) -> Design {
    let mut b = Builder::new(Some("clk"));
    let (reset, en, d) = (b.reset("rst_n", cycles, returns), b.input("en", 1), b.input("d", 4));
    let sum = b.register("sum", 8);
    b.accumulate(sum, reset, en, d);
    let (key, caught, seen) =
        (b.register("odd/key", 4), b.register("caught", 4), b.register("slot[1].seen", 1));
    let monitor = b.register("check$busy", 1);
    let model = &mut b.0.model;
    let memory = model.add_state(Sort::Array { index: 2, word: 4 });
    let (loose, zero, all) = (model.add_input(4), model.number(4, 0), model.number(4, 15));
    let (is_all, place, address) = (model.equal(d, all), model.slice(sum, 1, 0), model.slice(d, 1, 0));
    let (writes, written) = (model.and(en, is_all), model.write(memory, place, key));
    let (next, q) = (model.ite(writes, written, memory), model.read(memory, address));
    let guess = model.ite(en, loose, zero);
    for (state, next) in [(memory, next), (caught, guess), (seen, en), (monitor, en)] {
        model.set_next(state, next);
    }
    b.typed("mem", Kind::Register, memory, array(2, 5, Type::unsigned(4)));
    b.name("q", Kind::Wire, q);
    b.name("clk", Kind::Clock, zero);
    b.0.symbols.unknowns.push(Unknown {
        is_intended: false,
        is_unmodelled: false,
        node: loose,
        what: "an `x` value".into(),
        at: None,
    });
    b.0
}
