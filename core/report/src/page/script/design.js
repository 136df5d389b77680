// The design's signals, by name, by node and by source file.

class Design {
  byName = new Map();
  byNode = new Map();
  #byFile = new Map();

  constructor({ model, names, files, sources, top, ends }) {
    Object.assign(this, { top, ends: new Map(Object.entries(ends)) });
    this.model = model && new Model(model);
    this.texts = new Map(sources);
    this.location = (at) => at && { file: files[at[0]], line: at[1] };
    const member = (key) => [BigInt(`0x${names.members[key]}`), key.split(/[.:]/).at(-1)];
    const named = (key, value) =>
      key === "members" ? new Map(value.filter((it) => Object.hasOwn(names.members, it)).map(member)) : value;
    const types = names.types.map((text) => JSON.parse(text, named));
    for (const [name, id, kind, type, at, spelling] of names.signals) {
      const node = this.model?.nodes[id] ?? null;
      const signal = new Signal({ name, node, kind, type: types[type], at: this.location(at), spelling });
      this.byName.set(name, signal);
      if (node && kind !== "clock" && node.op !== "Const") addTo(this.byNode, node, signal);
    }
    const unknown = ([id, what, at]) => [this.model?.nodes[id], { what, at: this.location(at) }];
    this.unknowns = new Map(names.unknowns.map(unknown));
  }

  /** A signal or a part of one, such as `dut.queue[3].tag`, or null. */
  find(text) {
    const name = this.byName.has(text) ? text : text.replace(/\\(\S+) ?/g, "$1").trim();
    for (let end = name.length; end > 0; end = Math.max(name.lastIndexOf(".", end - 1), name.lastIndexOf("[", end - 1))) {
      const selectors = name.slice(end).match(/\.[^.[]+|\[-?\d+(:-?\d+)?\]/g) ?? [];
      const whole = selectors.join("").length === name.length - end ? this.byName.get(name.slice(0, end)) : null;
      const part = selectors.reduce((signal, selector) => signal?.select(selector), whole);
      if (part) return part;
    }
    return this.withoutTop(text) === text ? null : this.find(this.withoutTop(text));
  }

  /** A waveform's names begin with the top module's, and the design's do not. */
  withoutTop(name) {
    return this.top && name.startsWith(`${this.top}.`) ? name.slice(this.top.length + 1) : name;
  }

  /** The signal whose name shares the longest scope with `name`. Of those, one that the sources have, and that is short. */
  static nearest(signals, name) {
    const scopes = name.split(".").slice(0, -1);
    const distance = (signal) => {
      const own = signal.name.split(".").slice(0, -1);
      const shared = scopes.findIndex((scope, depth) => own[depth] !== scope);
      const apart = own.length + scopes.length - 2 * (shared < 0 ? scopes.length : shared);
      return (signal.name.includes("$") ? 1e6 : 0) + 1e3 * apart + (signal.kind === "wire" ? 500 : 0) + signal.name.length;
    };
    return signals.map((signal) => [distance(signal), signal]).reduce((best, it) => (it[0] < best[0] ? it : best))[1];
  }

  /** The lines of a source, or undefined if the page does not have it. */
  lines(file) {
    const text = this.texts.get(file);
    if (typeof text === "string") this.texts.set(file, text.replace(/\r?\n$/, "").split(/\r?\n/));
    return this.texts.get(file);
  }

  /** What a name on a line means: its nearest declaration above in that module, in each instance. */
  meanings(file, line, word) {
    if (!this.#byFile.has(file)) {
      const declared = new Map();
      for (const signal of this.byName.values()) {
        if (signal.at?.file === file) addTo(declared, signal.spelling.startsWith("\\") ? signal.spelling.trim() : signal.name.split(".").at(-1), signal);
      }
      this.#byFile.set(file, declared);
    }
    const end = this.ends.get(file)?.findLast((it) => it < line) ?? 0;
    const above = (this.#byFile.get(file).get(word) ?? []).filter((it) => end < it.at.line && it.at.line <= line);
    const nearest = above.reduce((most, it) => Math.max(most, it.at.line), 0);
    return above.filter((it) => it.at.line === nearest);
  }
}
