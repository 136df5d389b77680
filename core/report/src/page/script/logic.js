// The logic as the sources write it, with an operation for each operator, choice and assignment.
//
// A wiring is the parts of a word, the lowest first. A part is `[source, low, width, isRepeated]`, and its source has one
// key: `c` for a constant, `n` for a node of the model, `v` for a variable or `o` for an operation.

const widthOfWiring = (wiring) => wiring.reduce((sum, part) => sum + part[2], 0);

/** The source of one bit of a wiring, and its bit. */
function tap(wiring, bit) {
  for (const [source, low, width, isRepeated] of wiring) {
    if (bit < width) return [source, isRepeated ? low : low + bit];
    bit -= width;
  }
  return [{}, 0];
}

class Logic {
  /** The model's operator for each kind of operation that does not name its own. An assignment only copies. */
  static OPS = { select: "Ite", choice: "Ite", "idle-choice": "Ite", read: "Read", write: "Write", assignment: "Uext" };

  constructor(text, design) {
    const [operations, variables, stores, origins] = JSON.parse(text);
    Object.assign(this, { design, operations, variables, stores: new Map(stores), origins: new Map(origins) });
    this.values = new Map(variables.filter(([, value]) => value.length > 0));
  }

  signal(variable) {
    return this.design.byName.get(this.variables[variable][0]);
  }

  /** An operation in the form of a node, whose operands have wirings. `lines` has the line from each bit on. */
  operation(number) {
    const [operator, wirings, lines] = this.operations[number];
    const [kind, detail] = typeof operator === "string" ? [operator] : Object.entries(operator)[0];
    const [op, widths] = [Logic.OPS[kind] ?? detail, wirings.map(widthOfWiring)];
    const index = op === "Read" || op === "Write" ? widths[1] : 0;
    const operands = wirings.map((wiring, place) => ({ wiring, width: widths[place], mask: ones(widths[place]), index }));
    const [a, b, c] = operands;
    return { ...a, op, operands, a, b, c, value: BigInt(widths[1] ?? 0), lines, site: kind === "assignment" ? detail[1] : null };
  }
}

/** The values of the written logic in one cycle. */
class Written {
  #known = new Map();

  constructor(logic, run, cycle) {
    Object.assign(this, { logic, run, cycle });
  }

  word(wiring) {
    let word = 0n;
    for (const [source, low, width, isRepeated] of wiring.toReversed()) {
      const whole = this.#source(source);
      if (Array.isArray(whole)) return whole;
      const bits = whole >> BigInt(low);
      word = (word << BigInt(width)) | ((isRepeated ? -(bits & 1n) : bits) & ones(width));
    }
    return word;
  }

  /** The operand that a choice takes. */
  arm({ a, b, c }) {
    return (this.word(a.wiring) === 0n ? c : b).wiring;
  }

  #source({ c, n, v, o }) {
    const { design, variables } = this.logic;
    if (c !== undefined) return BigInt(`0x${c.split("h")[1]}`);
    if (n !== undefined) return this.run.value(design.model.nodes[n], this.cycle);
    if (v !== undefined) {
      const signal = this.logic.signal(v);
      return signal ? this.run.value(signal.node, this.cycle) : this.word(variables[v][1]);
    }
    // A word may depend on itself where none of its bits does.
    if (!this.#known.has(o)) this.#known.set(o, 0n).set(o, this.#operate(this.logic.operation(o)));
    return this.#known.get(o);
  }

  #operate(operation) {
    if (operation.op === "Ite") return this.word(this.arm(operation));
    return OPERATORS[operation.op](operation, ...operation.operands.map((it) => this.word(it.wiring)));
  }
}
