// Finds any signal: by a search for any of its names, or in the tree of the design's scopes.

class Finder {
  /** So many structs of an array are searched by their fields. A later one is found by its index. */
  static STRUCTS = 256;

  input = byId("search");
  pane = byId("found");
  #names = null;
  #tree = null;

  /** `valueOf` gives a signal's value as text, and `onPick` hears which signal was picked. */
  constructor(design, valueOf, onPick) {
    Object.assign(this, { design, valueOf, onPick });
    const section = byId("signals");
    section.hidden = design.byName.size === 0;
    this.input.placeholder = `Search ${counted(design.byName.size, "signal")} ( / )`;
    this.input.oninput = this.input.onclick = () => this.search();
    byId("browse").onclick = () => (this.pane.hidden || this.input.value ? this.browse() : this.close());
    section.onkeydown = (event) => this.onKey(event);
    const leave = (event) => event.composedPath().includes(section) || this.close();
    for (const kind of ["click", "focusin"]) document.addEventListener(kind, leave);
  }

  onKey(event) {
    const stops = [this.input, ...this.pane.querySelectorAll("button, summary")].filter((it) => it.checkVisibility());
    const place = Math.max(0, stops.indexOf(event.target));
    if (event.key === "ArrowDown" && this.pane.hidden) this.search();
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") stops[place + (event.key === "ArrowUp" ? -1 : 1)]?.focus();
    else if (event.key === "Enter" && event.target === this.input) this.input.value && this.pane.querySelector(".signal")?.click();
    else if (event.key === "Escape" && !this.pane.hidden) this.close(this.input);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  close(focus) {
    focus?.focus();
    this.pane.hidden = true;
    byId("browse").ariaExpanded = "false";
  }

  fill(...elements) {
    this.pane.replaceChildren(...elements);
    this.pane.hidden = false;
    this.pane.scrollTop = 0;
    byId("browse").ariaExpanded = "true";
  }

  entry(signal, name) {
    const onclick = () => [this.close(), this.onPick(signal)];
    const value = make("span", { class: "value" }, this.valueOf(signal));
    return make("button", { class: "signal", "data-name": signal.name, onclick }, make("span", {}, ...name), value);
  }

  /** Each signal and each field of a struct, with its name in lower case. */
  get names() {
    const hasFields = ({ fields, element }) => fields || (element && hasFields(element));
    const withFields = (signal, room = Finder.STRUCTS) => {
      const length = signal.type.fields?.length ?? (hasFields(signal.type) ? Math.min(signal.partCount, Math.ceil(room)) : 0);
      const left = signal.type.fields ? room : room / length;
      return [signal, ...Array.from({ length }, (_, place) => withFields(signal.part(place), left)).flat()];
    };
    return (this.#names ??= [...this.design.byName.values()].flatMap((it) => withFields(it)).map((it) => [it.name.toLowerCase(), it]));
  }

  /** A name must have each word of the search, in which `*` stands for anything. Those that end with it come first. */
  search() {
    const typed = this.input.value.trim();
    const text = this.names.some(([name]) => name.includes(typed.toLowerCase())) ? typed : this.design.withoutTop(typed);
    if (text === "") return this.browse();
    const words = text.toLowerCase().split(/\s+/).map((word) => word.split("*"));
    const has = (name, pieces) => pieces.reduce((from, piece) => (from < 0 || !name.includes(piece, from) ? -1 : name.indexOf(piece, from) + piece.length), 0) >= 0;
    const rank = (name) => (`.${name}`.endsWith(`.${text.toLowerCase()}`) ? 0 : 1);
    const found = this.names.filter(([name]) => words.every((pieces) => has(name, pieces)));
    found.sort(([a], [b]) => rank(a) - rank(b) || a.length - b.length || naturally(a, b));
    const signals = [...new Set([...this.selected(text), ...found.map(([, signal]) => signal)])];
    const note = signals.length > 0 ? counted(signals.length, "signal") : "No signal of the model has such a name.";
    this.fill(make("p", { class: "note", role: "status" }, note), ...paged(signals, (it) => this.entry(it, pathOf(it.name))));
  }

  /** The parts that a text such as `mem[517].tag` selects, in any scope. */
  selected(text) {
    const [, stem, selectors] = text.match(/^(.*?)((?:\[[-\d:]+\]|\.\w+)*)$/);
    const wholes = selectors.includes("[") ? [...this.design.byName.keys()].filter((name) => name.endsWith(`.${stem}`)) : [];
    return [text, ...wholes.map((name) => name + selectors)].map((name) => this.design.find(name)).filter((it) => it);
  }

  get tree() {
    if (this.#tree) return this.#tree;
    const scope = () => ({ scopes: new Map(), signals: [], count: 0 });
    this.#tree = scope();
    for (const signal of this.design.byName.values()) {
      let within = this.#tree;
      for (const name of signal.name.split(".").slice(0, -1)) {
        if (!within.scopes.has(name)) within.scopes.set(name, scope());
        (within = within.scopes.get(name)).count++;
      }
      within.signals.push(signal);
    }
    return this.#tree;
  }

  /** A scope's own scopes and then its signals. A scope is filled when it is opened. */
  branch({ scopes, signals }) {
    const scope = ([name, inner]) => {
      const summary = make("summary", {}, name, make("span", { class: "note" }, ` ${counted(inner.count, "signal")}`));
      const details = make("details", {}, summary);
      summary.onclick = () => void (details.open || details.replaceChildren(summary, ...this.branch(inner)), summary.focus());
      return details;
    };
    return [
      ...paged([...scopes].sort(([a], [b]) => naturally(a, b)), scope),
      ...paged(signals.toSorted((a, b) => naturally(a.name, b.name)), (it) => this.entry(it, [it.name.split(".").at(-1)])),
    ];
  }

  browse() {
    this.input.value = "";
    this.fill(...this.branch(this.tree));
  }
}
