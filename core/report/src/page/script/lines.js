// Follows a value through the written logic of one cycle: to the statement that gave it, and to the operands that it names.

class Statement {
  /** `piece` is of a wire, or of a register's next value, and `wiring` gives all the bits of that. */
  constructor(logic, wiring, piece, run, cycle) {
    Object.assign(this, { logic, wiring, piece, run, cycle, written: new Written(logic, run, cycle) });
  }

  /** The statement behind a cause, unless the written logic does not have it, or has another value than the model. */
  static of(logic, signal, { when, stored }, run) {
    const piece = stored ? nextOf(stored) : pieceOf(signal);
    const wiring = stored ? logic.stores.get(stored.node.id) : logic.values.get(signal.whole.name);
    if (!wiring) return null;
    const statement = new Statement(logic, wiring, { ...piece, isWire: !stored }, run, when);
    const bits = (value) => (piece.node.index ? Memory.read(value, piece.address, piece.node.index) : value) & piece.mask;
    return bits(statement.written.word(wiring)) === bits(run.value(piece.node, when)) ? statement : null;
  }

  /** Whether a source is only another name of the wire that was asked about. */
  #isAlias({ v }) {
    return v !== undefined && this.piece.isWire && this.logic.signal(v)?.node === this.piece.node;
  }

  /** The first assignment or write on the way back from the lowest bit: its `site`, and its line `at`. */
  get origin() {
    const { logic, written, piece: { mask, address } } = this;
    let [wiring, bit, source] = [this.wiring, (mask & -mask).toString(2).length - 1];
    for (let steps = logic.operations.length + logic.variables.length; steps > 0; steps--) {
      [source, bit] = tap(wiring, bit);
      if (this.#isAlias(source)) {
        wiring = logic.variables[source.v][1];
        continue;
      }
      const operation = source.o === undefined ? {} : logic.operation(source.o);
      const { op, a, b, site, lines } = operation;
      const isGiven = op === "Write" ? written.word(b.wiring) === address : site && !this.#isAlias(tap(a.wiring, bit)[0]);
      if (isGiven) return { site, at: logic.design.location(lines.findLast(([low]) => low <= bit)?.[1]) };
      if (!site && op !== "Ite" && op !== "Write") break;
      wiring = op === "Ite" ? written.arm(operation) : a.wiring;
    }
    return {};
  }

  /** The pieces of the signals that decided the value, each with the `signal` that the sources name. */
  get operands() {
    const { logic, written } = this;
    const [open, seen, found] = [[{ ...this.piece, node: this }], new Map(), []];
    while (open.length > 0) {
      const { node: { wiring }, mask: wanted, address } = open.pop();
      for (const [source, bits] of sourcesOf(wiring, wanted)) {
        const key = `${JSON.stringify(source)} ${address}`;
        const mask = bits & ~(seen.get(key) ?? 0n);
        if (mask === 0n) continue;
        seen.set(key, bits | (seen.get(key) ?? 0n));
        const [piece, signal] = [{ mask, address, offset: null }, source.v === undefined ? null : logic.signal(source.v)];
        if (signal && !this.#isAlias(source)) found.push({ ...piece, node: signal.node, signal });
        else if (source.v !== undefined) open.push({ ...piece, node: { wiring: logic.variables[source.v][1] } });
        else if (source.o !== undefined) open.push(...deciding({ ...piece, node: logic.operation(source.o) }, (it) => written.word(it.wiring)).reverse());
        else if (source.n !== undefined) found.push(...operandsOf({ ...piece, node: logic.design.model.nodes[source.n] }, false, logic.design, this.run, this.cycle));
      }
    }
    return merged(found);
  }
}

/** The source of each part of a wiring, with those of its bits that a mask of the whole has. */
function sourcesOf(wiring, mask) {
  return wiring.map(([source, low, width, isRepeated]) => {
    const bits = mask & ones(width);
    mask >>= BigInt(width);
    return [source, (isRepeated ? bit(bits !== 0n) : bits) << BigInt(low)];
  });
}
