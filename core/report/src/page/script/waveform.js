// The waveform: its rows, its cursor and its keys.

class Waveform {
  static FEWEST_CYCLES = 4;
  static NEAR_CYCLES = 24;
  /** So many parts of a signal open at a time. */
  static PARTS = 32;
  /** A longer value wraps. */
  static VALUE_CHARACTERS = 22;

  run = null;
  /** The signals that the user has added. They stay when the trace changes. */
  added = [];
  /** How many parts each open signal shows, and the radix of each signal that has its own. */
  opened = new Map();
  radixes = new Map();
  pane = byId("waves");

  /** `hears` has `name(signal)` and `value(signal, cycle)` for clicks, and `change()` for a new cursor or radix. */
  constructor(hears) {
    this.hears = hears;
    byId("radix").append(...RADIXES.map((it) => make("option", {}, it)));
    this.listenToKeys();
    this.listenToPointer();
    new ResizeObserver(() => this.draw()).observe(this.pane);
    // The page's width on paper is not known yet, and a drawing stretches to it.
    addEventListener("beforeprint", () => this.draw(380, 690));
    addEventListener("afterprint", () => this.draw());
  }

  /** Shows how far the simulation of a trace has come. */
  wait({ done, cycles }) {
    this.run = null;
    this.pane.ariaBusy = "true";
    this.pane.replaceChildren(make("p", { class: "note" }, `Simulating the trace: cycle ${done} of ${cycles}`));
  }

  /** `marks` are the trace's steps, suspects and waypoints. */
  open(run, signals, marks) {
    Object.assign(this, { run, signals, marks, chosen: [], cursor: run.cycles - 1 });
    this.flags = marks.filter((row) => row.element.matches(".waypoint"));
    this.pane.ariaBusy = "false";
    byId("cursor").max = run.cycles - 1;
    this.layOut();
    this.view(0, run.cycles);
    this.hears.change();
  }

  show(signal, value) {
    return signal.show(value, this.radixes.get(signal) ?? byId("radix").value, this.radixes.has(signal));
  }

  /** A signal's value in a cycle, as text. */
  text(signal, cycle = this.cursor) {
    return this.show(signal, signal.value(this.run, cycle));
  }

  layOut() {
    const focused = this.rows?.find((row) => row.element.contains(document.activeElement));
    this.rows = [];
    const elements = (signal, depth) => {
      const parts = Array.from({ length: Math.min(this.opened.get(signal) ?? 0, signal.partCount) }, (_, place) => signal.part(place));
      const own = [this.row(signal, depth), ...parts.flatMap((part) => elements(part, depth + 1))];
      if (parts.length === 0 || parts.length === signal.partCount) return own;
      const onclick = () => this.unfold(signal, 2 * parts.length);
      return [...own, make("button", { class: "more", onclick }, `Show more of the other ${signal.partCount - parts.length}`)];
    };
    const rows = [...new Set([...this.signals, ...this.added])].flatMap((signal) => elements(signal, 0));
    for (const signal of this.chosen) if (!this.rowOf(signal)) rows.push(...elements(signal, 0));
    this.ruler = make("svg:svg", { "aria-hidden": true });
    const head = make("div", { class: "wave-row ruler" }, make("b", {}, "Signal"), make("span", {}, "Value"), this.ruler);
    const longest = this.rows.map(({ signal }) => signal.longest(this.radixes.get(signal) ?? byId("radix").value, this.radixes.has(signal)));
    this.pane.style.setProperty("--value", `${clamp(Math.max(...longest), 5, Waveform.VALUE_CHARACTERS)}ch`);
    this.pane.replaceChildren(head, ...rows);
    if (focused) (this.rowOf(focused.signal)?.value ?? this.pane).focus({ preventScroll: true });
  }

  rowOf(signal) {
    return this.rows.find((row) => row.signal === signal);
  }

  row(signal, depth) {
    const button = (kind, words, onclick, ...children) =>
      make("button", { class: kind, tabindex: -1, title: words, onclick }, ...children);
    const fold = button("fold", "Open or close (Space)", () => this.toggle(signal));
    if (signal.partCount > 0) fold.ariaExpanded = String(this.opened.has(signal));
    else fold.disabled = true;
    const name = button("name", signal.name, () => this.hears.name(signal), ...(depth > 0 ? [signal.selector] : pathOf(signal.name)));
    const value = button("value", "Why? (Enter)", () => this.ask(signal));
    const tools = [button("", "Next radix (r)", () => this.nextRadix(signal), this.radixes.get(signal) ?? "radix")];
    if (depth === 0) tools.push(button("", "Remove (Delete)", () => this.remove(signal), "×"));
    const svg = make("svg:svg", { "aria-hidden": true });
    const title = make("span", { style: `padding-left: ${depth * 12}px` }, fold, name);
    const element = make("div", { class: "wave-row", "data-name": signal.name }, title, value, svg, make("span", { class: "tools" }, ...tools));
    element.classList.toggle("check", signal.kind === "check");
    element.classList.toggle("chosen", this.chosen.includes(signal));
    this.rows.push({ signal, value, svg, element });
    return element;
  }

  ask(signal) {
    if (signal.isMemory) this.toggle(signal);
    else this.hears.value(signal, this.cursor);
  }

  refresh() {
    this.layOut();
    this.draw();
  }

  unfold(signal, parts) {
    if (parts > 0) this.opened.set(signal, parts);
    else this.opened.delete(signal);
    this.refresh();
  }

  toggle(signal) {
    this.unfold(signal, this.opened.has(signal) ? 0 : Waveform.PARTS);
  }

  nextRadix(signal) {
    const next = RADIXES[RADIXES.indexOf(this.radixes.get(signal) ?? "auto") + 1];
    if (next) this.radixes.set(signal, next);
    else this.radixes.delete(signal);
    this.refresh();
    this.hears.change();
  }

  add(signal) {
    if (!this.signals.includes(signal) && !this.added.includes(signal)) this.added.push(signal);
    this.choose([signal]);
  }

  remove(signal) {
    for (const list of ["signals", "added", "chosen"]) this[list] = this[list].filter((it) => it !== signal);
    this.refresh();
  }

  /** The signal that has a row with the same wave, or else this one. */
  shownAs(signal) {
    return this.rowOf(signal) ? signal : this.signals.find((it) => it.kind !== "check" && it.isAliasOf(signal)) ?? signal;
  }

  /** Points out some signals. Those that have no row get one, until others are chosen. */
  choose(signals) {
    this.chosen = signals;
    this.refresh();
    if (signals.length === 0) return;
    const [{ offsetTop, offsetHeight }, { pane }] = [this.rowOf(signals[0]).element, this];
    pane.scrollTop = clamp(pane.scrollTop, offsetTop + offsetHeight + 4 - pane.clientHeight, offsetTop - 36);
  }

  /** Shows some cycles, with the cursor on the last. */
  goTo(first, last) {
    const span = Math.max(Waveform.NEAR_CYCLES, (last - first) * 1.1);
    this.view((first + last + 1 - span) / 2, span);
    this.point(last);
  }

  view(first, span) {
    this.span = Math.min(Math.max(span, Waveform.FEWEST_CYCLES), this.run.cycles);
    this.first = clamp(first, 0, this.run.cycles - this.span);
    this.draw();
  }

  zoom(factor, around = clamp(this.cursor + 0.5, this.first, this.first + this.span)) {
    const span = Math.max(this.span * factor, Waveform.FEWEST_CYCLES);
    this.view(around - ((around - this.first) * span) / this.span, span);
  }

  point(cycle) {
    this.cursor = clamp(Math.floor(cycle), 0, this.run.cycles - 1);
    const isInView = this.cursor + 1 > this.first && this.cursor < this.first + this.span;
    this.view(isInView ? this.first : this.cursor - this.span / 2, this.span);
    this.hears.change();
  }

  /** Moves the cursor to a signal's next change, or with a `step` of -1 to its last. */
  toChange(signal, step) {
    const wave = signal.wave(this.run);
    this.point(wave.starts[step > 0 ? wave.placeOf(this.cursor) + 1 : wave.placeOf(this.cursor - 1)] ?? this.cursor);
  }

  listenToKeys() {
    const onControl = (id, event, action) => (byId(id)[event] = () => void (this.run && action()));
    onControl("cursor", "onchange", () => this.point(Number(byId("cursor").value)));
    onControl("radix", "onchange", () => [this.refresh(), this.hears.change()]);
    const marked = () => this.marks.flatMap((row) => [row.first, row.last]);
    const focus = (place) => this.rows[clamp(place, 0, this.rows.length - 1)]?.value.focus();
    const keys = {
      ArrowLeft: () => this.point(this.cursor - 1),
      ArrowRight: () => this.point(this.cursor + 1),
      ArrowUp: (row) => focus(this.rows.indexOf(row) - 1),
      ArrowDown: (row) => focus(this.rows.indexOf(row) + 1),
      Home: () => this.point(0),
      End: () => this.point(Infinity),
      "[": () => this.point(Math.max(0, ...marked().filter((cycle) => cycle < this.cursor))),
      "]": () => this.point(Math.min(...marked().filter((cycle) => cycle > this.cursor))),
      "+": onControl("zoom-in", "onclick", () => this.zoom(0.5)),
      "=": () => this.zoom(0.5),
      "-": onControl("zoom-out", "onclick", () => this.zoom(2)),
      0: onControl("zoom-all", "onclick", () => this.zoom(this.run.cycles)),
      Enter: (row) => row && this.ask(row.signal),
      " ": (row) => row && this.toggle(row.signal),
      ",": (row) => row && this.toChange(row.signal, -1),
      ".": (row) => row && this.toChange(row.signal, 1),
      r: (row) => row && this.nextRadix(row.signal),
      s: (row) => row && this.hears.name(row.signal),
      Delete: (row) => row && this.remove(row.signal),
    };
    this.pane.onkeydown = (event) => {
      const isOwn = Object.hasOwn(keys, event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
      if (!this.run || !isOwn || (event.target.matches(".more") && ["Enter", " "].includes(event.key))) return;
      event.preventDefault();
      keys[event.key](this.rows.find((row) => row.element.contains(event.target)));
    };
  }

  listenToPointer() {
    const { pane } = this;
    const fraction = (event, svg, margin = 0) => {
      const { left, width } = svg.getBoundingClientRect();
      return (event.clientX - left) / (width - margin);
    };
    const cycleAt = (event) => this.first + fraction(event, this.ruler, Drawing.MARGIN) * this.span;
    pane.onwheel = (event) => {
      if (!this.run || (!event.ctrlKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY))) return;
      if (event.ctrlKey) this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), cycleAt(event));
      else this.view(this.first + (event.deltaX / this.ruler.getBoundingClientRect().width) * this.span, this.span);
      event.preventDefault();
    };
    pane.onpointerdown = (down) => {
      if (!down.target.closest("svg") || down.button !== 0) return;
      const [held, row] = [cycleAt(down), this.rows.find((it) => it.svg.contains(down.target))];
      let isDragged = false;
      pane.setPointerCapture(down.pointerId);
      pane.onpointermove = (event) => {
        isDragged ||= Math.abs(event.clientX - down.clientX) > 3;
        if (isDragged) this.view(this.first + held - cycleAt(event), this.span);
      };
      pane.onpointerup = () => {
        if (isDragged) return;
        this.point(held);
        row?.value.focus({ preventScroll: true });
        if (row && !row.signal.isMemory) this.ask(row.signal);
      };
      pane.onlostpointercapture = () => (pane.onpointermove = pane.onpointerup = null);
    };
    byId("overview").onclick = (event) => this.run && this.point(fraction(event, byId("overview")) * this.run.cycles);
  }

  draw(width = this.ruler?.getBoundingClientRect().width, whole = byId("overview").getBoundingClientRect().width) {
    if (!this.run || !this.span) return;
    const drawing = new Drawing(this, width);
    drawing.ruler(this.ruler);
    drawing.overview(byId("overview"), whole);
    for (const { signal, value, svg } of this.rows) {
      value.textContent = this.text(signal);
      value.ariaLabel = `${signal.name} is ${value.textContent}`;
      const isBit = signal.width === 1 && !signal.type.members && !signal.isMemory;
      if (signal.kind === "clock") drawing.clock(svg);
      else drawing.wave(svg, signal.wave(this.run), isBit ? null : (it) => (signal.isMemory ? "" : this.show(signal, it)));
    }
    byId("cursor").value = this.cursor;
  }
}
