// Answers why a signal has its value: the line that gave it, and the operands that decided it. Each leads further back.

class Why {
  static WORDS = {
    clock: "It is a clock, with one active edge at the start of each cycle.",
    constant: "It has this value in every cycle.",
    input: "It is an input of the design, and the trace gives it this value.",
    initial: "That is its initial value: nothing has written it yet.",
    uninitialised: "Nothing has written it yet, and it has no initial value, so the trace chose this one.",
  };
  static ALIASES = 6;

  section = byId("why");
  /** The answers so far, of which the last is shown. */
  trail = [];

  /** `text` is that of the written logic. `onAnswer` hears of each answer that comes into view. */
  constructor(design, text, waveform, onAnswer) {
    Object.assign(this, { design, text, waveform, onAnswer });
    byId("why-back").onclick = () => this.show(this.trail.slice(0, -1), true);
    byId("why-close").onclick = () => this.close();
  }

  close() {
    if (this.section.contains(document.activeElement)) this.waveform.pane.focus({ preventScroll: true });
    this.trail = [];
    this.section.hidden = true;
  }

  /** `target` are the arguments by which `cairn why` finds the trace. */
  open(target) {
    this.target = target;
    this.close();
  }

  answer(signal, cycle) {
    const { design, waveform: { run } } = this;
    const logic = (this.logic ??= new Logic(this.text, design));
    const cause = { at: signal.at, ...causeOf(signal, design, run, cycle), signal, cycle };
    if (cause.how === "initial") {
      // The model starts a register at the value of an asynchronous reset that acts from the start.
      const { site, at } = Statement.of(logic, signal, { ...cause, when: cycle }, run)?.origin ?? {};
      return site === "reset" ? { ...cause, how: "reset", at, operands: [] } : cause;
    }
    if (cause.when === undefined) return cause;
    const [statement, piece] = [Statement.of(logic, signal, cause, run), cause.stored ? nextOf(cause.stored) : pieceOf(signal)];
    // A monitor's state is declared at its property.
    const added = signal.name.includes("$") ? signal.at : null;
    const at = signal.kind === "check" ? signal.at : statement?.origin.at ?? design.location(logic.origins.get(piece.node.id)) ?? added;
    const operands = statement?.operands ?? operandsOf(piece, !cause.stored, design, run, cause.when);
    // What the front end adds for clocks and resets has no names.
    const named = operands.filter((it) => it.signal || design.byNode.has(it.node) || design.unknowns.has(it.node));
    return { ...cause, at, operands: named.length > 0 ? named : operands };
  }

  ask(signal, cycle) {
    this.show([this.answer(signal, cycle)], false);
  }

  show(trail, takesFocus) {
    this.trail = trail;
    this.section.hidden = false;
    this.draw();
    this.onAnswer(trail.at(-1));
    if (takesFocus) byId("answer").focus({ preventScroll: true });
  }

  draw() {
    if (this.trail.length === 0) return;
    const answer = this.trail.at(-1);
    const { signal, cycle } = answer;
    const value = make("b", { id: "why-value" }, this.waveform.text(signal, cycle));
    const fact = make("p", { class: "fact" }, make("code", {}, ...pathOf(signal.name)), " is ", value, ` in cycle ${cycle}.`);
    const subject = signal.kind === "check" && cycle === this.waveform.run.cycles - 1 ? [] : [`${signal.spelling}@${cycle}`];
    const command = ["cairn why", FOLDER ?? ".", ...[...subject, ...this.target].map(shellWord)].join(" ");
    const canBeAsked = signal.kind !== "clock" && (signal.spelling !== "" || subject.length === 0);
    const whole = canBeAsked ? [make("p", { class: "note" }, "Its whole story: ", make("code", { class: "command" }, command))] : [];
    byId("answer").replaceChildren(fact, ...this.reason(answer), ...this.operands(answer), ...this.aliases(signal), ...whole);
    byId("why-back").disabled = this.trail.length === 1;
  }

  reason({ signal, how, when, what, at, operands }) {
    const words = {
      ...Why.WORDS,
      unknown: `The sources leave it open, and the trace chose this value: ${what}.`,
      written: `${signal.kind === "check" ? "Its values were sampled" : "It was last written"} in cycle ${when}${at ? ", by" : "."}`,
      reset: `Its asynchronous reset holds it at this value${at ? ", by" : "."}`,
      computed: at ? "It is computed by" : "It is computed within the cycle.",
    }[how];
    if (!at) return [make("p", {}, words)];
    const quoted = make("code", {}, this.design.lines(at.file)?.[at.line - 1]?.trim() ?? "");
    const place = [make("span", { id: "why-line" }, `${at.file}:${at.line}`), " ", quoted];
    return operands ? [make("p", {}, `${words} `, ...place)] : [make("p", {}, words), make("p", { class: "note" }, ...place)];
  }

  operands({ signal, when, operands }) {
    if (!operands?.length) return [];
    const chip = (piece) => {
      const operand = this.named(piece, signal.whole.name);
      const onclick = () => this.show([...this.trail, this.answer(operand, when)], true);
      const value = make("b", {}, this.waveform.text(operand, when));
      const button = make("button", { class: "chip", "data-name": operand.name, onclick }, `${this.caption(operand)} = `, value);
      return Object.assign(button, { disabled: operand.isMemory });
    };
    return [make("p", { id: "operands" }, `Decided in cycle ${when} by `, ...paged(operands, chip))];
  }

  /** A piece under the name that its line has for it, or else under the one that is nearest to `near`. */
  named({ node, mask, address, signal: own }, near) {
    if (own) return own.covering(mask, address);
    const names = this.design.byNode.get(node);
    if (names) return Design.nearest(names, near).covering(mask, address);
    const name = `(${this.design.unknowns.get(node)?.what ?? `unnamed ${node.op.toLowerCase()} ${node.id}`})`;
    const words = { kind: "array", range: { left: 0, right: 2 ** node.index - 1 }, element: vectorOf(node.width) };
    const signal = new Signal({ name, node, type: node.index ? words : vectorOf(node.width), spelling: "" });
    return node.index ? signal.covering(mask, address) : signal;
  }

  /** The register behind a `$past` is called after what it samples. */
  caption(signal) {
    const sampled = /\$past(_\d+)?$/.test(signal.name) && this.design.byNode.get(signal.node.next);
    return sampled ? `$past(${this.caption(Design.nearest(sampled, signal.name))})` : signal.name;
  }

  aliases(signal) {
    const others = (this.design.byNode.get(signal.node) ?? []).filter((it) => it !== signal.whole && !it.name.includes("$"));
    if (others.length === 0 || signal.parent || signal.kind === "check") return [];
    const more = others.length > Why.ALIASES ? ` and ${others.length - Why.ALIASES} more` : "";
    const names = others.slice(0, Why.ALIASES).map((it) => it.name).join(", ");
    return [make("p", { class: "note" }, "The same wave: ", make("code", {}, names), more)];
  }
}
