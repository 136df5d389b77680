// The sources. A line links back to the rows that speak of it, and a name to its signal in the waveform.

class Source {
  /** So many lines before and after the chosen one are shown at once, and so many are printed. */
  static AROUND = 300;
  static PRINTED = 10;
  /** Comments and strings, and names with their fields. */
  static WORDS = /(\/\/.*|"[^"]*"|\\\S+|(?<![\w$'`.])[A-Za-z_][\w$]*(?:\.[A-Za-z_][\w$]*)*)/;

  pane = byId("lines");
  /** The steps, suspects and waypoints of the trace that is shown. */
  rows = [];
  /** A name in the instance whose signals the names in the source stand for. */
  near = "";
  at = null;

  /** `hears` has `name(signal)` and `value(signal)` for clicks. `valueOf` gives a signal's value as text, if it has one. */
  constructor(design, valueOf, hears) {
    Object.assign(this, { design, valueOf, hears });
    byId("source").hidden = design.texts.size === 0;
    byId("file").append(...[...design.texts.keys()].map((name) => make("option", { value: name }, name)));
    byId("file").onchange = (event) => this.goTo({ file: event.target.value, line: 0 });
  }

  goTo(at, near = this.near, middle = at?.line) {
    if (!at) return;
    Object.assign(this, { at, near, values: make("div", { class: "values" }) });
    const { file, line: chosen } = at;
    const lines = this.design.lines(file);
    byId("file").value = file;
    if (!lines) {
      return this.pane.replaceChildren(make("p", { class: "note" }, `The page has no room for ${file}. It is in reproduce/sources/.`));
    }
    const first = Math.max(1, middle - Source.AROUND);
    const last = Math.min(lines.length, first + 2 * Source.AROUND);
    const rows = this.rows.filter((row) => row.file === file);
    const elements = lines.slice(first - 1, last).map((text, place) => {
      const number = first + place;
      const about = rows.filter((row) => row.line === number);
      const links = about.map((row) => make("a", { href: `#${row.element.id}`, class: "back" }, row.label));
      const cells = [[String(number)], this.code(text, number), links];
      const line = make("div", { class: "code" }, ...cells.map((cell) => make("span", {}, ...cell)));
      line.classList.toggle("chosen", number === chosen);
      line.classList.toggle("near", Math.abs(number - chosen) <= Source.PRINTED);
      line.classList.toggle("suspected", about.some((row) => row.element.matches(".suspect")));
      return line;
    });
    const more = (words, line) => make("button", { class: "more", onclick: () => this.goTo(at, near, line) }, words);
    const before = first > 1 ? [more("Earlier lines", first)] : [];
    const after = last < lines.length ? [more("Later lines", last)] : [];
    this.pane.replaceChildren(...before, ...elements, ...after);
    elements[chosen - first]?.after(this.values);
    this.showValues();
    this.pane.scrollTop = (elements[middle - first]?.offsetTop ?? 0) - this.pane.clientHeight / 2 + 20;
  }

  /** The signal that a word on a line stands for, or null. */
  signal(word, { file, line }) {
    const [head, ...fields] = word.startsWith("\\") ? [word] : word.split(".");
    const meanings = this.design.meanings(file, line, head);
    if (meanings.length === 0) return fields.length > 0 ? this.design.find(this.near.replace(/[^.]*$/, "") + word) : null;
    const whole = Design.nearest(meanings, this.near);
    return this.design.find([whole.name, ...fields].join(".")) ?? whole;
  }

  /** The signals that the chosen line names. */
  get signals() {
    const words = this.design.lines(this.at?.file)?.[this.at.line - 1]?.split(Source.WORDS).filter((_, place) => place % 2 === 1);
    return [...new Set(words?.map((word) => this.signal(word, this.at)))].filter((it) => it && it.kind !== "clock");
  }

  /** Shows under the chosen line what its signals are in a cycle. */
  showValues(cycle = Number(byId("cursor").value)) {
    const chip = (signal) => {
      const onclick = () => this.hears.value(signal, cycle);
      return make("button", { class: "chip", "data-name": signal.name, onclick }, `${signal.name} = `, make("b", {}, this.valueOf(signal, cycle)));
    };
    const chips = this.signals.filter((it) => this.valueOf(it) && !it.isMemory).map(chip);
    this.values?.replaceChildren(...(chips.length > 0 ? [make("span", { class: "path" }, `cycle ${cycle} `), ...chips] : []));
  }

  code(text, line) {
    const at = { file: this.at.file, line };
    return text.split(Source.WORDS).map((piece, place) => {
      if (piece.startsWith("//")) return make("span", { class: "comment" }, piece);
      const head = piece.startsWith("\\") ? piece : piece.split(".")[0];
      if (place % 2 === 0 || (head === piece ? this.design.meanings(at.file, line, head).length === 0 : !this.signal(piece, at))) return piece;
      const onclick = (event) => [event.preventDefault(), this.hears.name(this.signal(piece, at))];
      return make("a", { href: "#waveform", class: "signal", tabindex: -1, onclick }, piece);
    });
  }
}
