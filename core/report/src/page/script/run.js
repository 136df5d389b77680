// Simulates one trace, and keeps the changes of each register, input and named signal.

/** A value over time: `values[i]` holds from the cycle `starts[i]` on. */
class Wave {
  starts = [];
  values = [];

  /** Narrow values are kept as numbers, which take far less memory. */
  constructor(isNarrow) {
    this.isNarrow = isNarrow;
  }

  add(cycle, value) {
    this.starts.push(cycle);
    this.values.push(this.isNarrow ? Number(value) : value);
  }

  /** The place of the stretch that has a cycle. */
  placeOf(cycle) {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.starts[middle] <= cycle) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  value(place) {
    return this.isNarrow ? BigInt(this.values[place]) : this.values[place];
  }

  /** The wave of some part of the value. */
  map(part) {
    const wave = new Wave(false);
    this.starts.forEach((cycle, place) => {
      const value = part(this.value(place));
      if (value !== wave.values.at(-1)) wave.add(cycle, value);
    });
    return wave;
  }
}

/** Reads an input's values, which are hexadecimal words, each with `*` and its cycles if it lasts more than one. */
class Stimulus {
  at = 0;
  until = 0;

  constructor(node, text) {
    Object.assign(this, { node, text });
  }

  next() {
    const end = (this.text.indexOf(" ", this.at) + 1 || this.text.length + 1) - 1;
    const [digits, cycles = 1] = this.text.slice(this.at, end).split("*");
    this.at = end + 1;
    this.until += Number(cycles);
    return BigInt(`0x${digits}`);
  }
}

class Run {
  /** The cycles that have been simulated. */
  done = 0;
  frame = { cycle: -1 };

  /** `kept` are the nodes whose waves are wanted. */
  constructor(model, trace, kept) {
    Object.assign(this, { model, cycles: trace.cycles });
    this.waves = model.nodes.map(() => null);
    for (const node of [...model.inputs, ...model.states, ...kept]) this.waves[node.id] ??= new Wave(node.width <= 53 && !node.index);
    this.stimuli = model.inputs.map((node, place) => new Stimulus(node, trace.inputs[place]));
    this.values = model.nodes.map(() => null);
    this.changedIn = new Int32Array(model.nodes.length).fill(-1);
    this.logic = model.nodes.filter((node) => node.a);
    this.operands = Int32Array.from(this.logic.flatMap((node) => [node.a.id, node.b.id, node.c.id]));
    for (const node of model.nodes) if (node.op === "Const") this.set(node.id, node.value);
    this.due = this.firstState(trace.initial);
  }

  firstState(initial) {
    const [known, places] = [new Map(), new Map(this.model.states.map((state, place) => [state, place]))];
    const given = (node) => {
      if (node.op !== "State") return undefined;
      if (node.init) return evaluate(node.init, given, known);
      const [fill, words] = initial[places.get(node)] ?? ["0", []];
      const write = (memory, [index, word]) => Memory.write(memory, BigInt(`0x${index}`), node.index, BigInt(`0x${word}`));
      return words.reduce(write, BigInt(`0x${fill}`));
    };
    return this.model.states.map((state) => evaluate(state, given, known));
  }

  get isDone() {
    return this.done === this.cycles;
  }

  set(id, value) {
    if (value === this.values[id]) return;
    this.values[id] = value;
    this.changedIn[id] = this.done;
    this.waves[id]?.add(this.done, value);
  }

  /** Simulates one cycle. A node is computed only if an operand has changed. */
  step() {
    const { values, changedIn, logic, operands, due, done, model: { states } } = this;
    for (let place = 0; place < states.length; place++) this.set(states[place].id, due[place]);
    for (const input of this.stimuli) if (input.until === done) this.set(input.node.id, input.next());
    for (let place = 0; place < logic.length; place++) {
      const a = operands[3 * place], b = operands[3 * place + 1], c = operands[3 * place + 2];
      if (changedIn[a] !== done && changedIn[b] !== done && changedIn[c] !== done) continue;
      const node = logic[place];
      this.set(node.id, node.apply(node, values[a], values[b], values[c]));
    }
    for (let place = 0; place < states.length; place++) due[place] = values[states[place].next.id];
    this.done++;
  }

  /** Simulates for about so many milliseconds. */
  work(millis) {
    for (const end = performance.now() + millis; !this.isDone && performance.now() < end; ) this.step();
  }

  /** Any node's value. One that has no wave is computed from those that have. */
  value(node, cycle) {
    const given = ({ id }) => this.waves[id]?.value(this.waves[id].placeOf(cycle));
    if (this.waves[node.id]) return given(node);
    if (this.frame.cycle !== cycle) this.frame = { cycle, known: new Map() };
    return evaluate(node, given, this.frame.known);
  }
}
