// The sources. A line links back to the rows that speak of it, and a name to its signal in the waveform.

class Source {
  /** So many lines before and after the chosen one are shown at once, and so many are printed. */
  static AROUND = 300;
  static PRINTED = 10;

  /** `signals` gives those of the waveform, and `onSignal` hears of a click on one. */
  constructor(files, rows, signals, onSignal) {
    Object.assign(this, { files: new Map(files), rows, signals, onSignal, pane: byId("lines") });
    byId("source").hidden = false;
    byId("file").append(...files.map(([name]) => make("option", { value: name }, name)));
    byId("file").onchange = (event) => this.goTo(event.target.value, 0);
    this.goTo(files[0][0], 0);
  }

  goTo(file, chosen, middle = chosen) {
    if (!this.files.has(file)) {
      return this.pane.replaceChildren(make("p", { class: "note" }, `The page has no room for ${file}.`));
    }
    byId("file").value = file;
    const lines = this.files.get(file).replace(/\r?\n$/, "").split(/\r?\n/);
    const first = Math.max(1, middle - Source.AROUND);
    const last = Math.min(lines.length, first + 2 * Source.AROUND);
    const names = this.names(file);
    const rows = this.rows.filter((row) => row.file === file);
    const elements = lines.slice(first - 1, last).map((text, place) => {
      const number = first + place;
      const about = rows.filter((row) => row.line === number);
      const links = about.map((row) => make("a", { href: `#${row.element.id}`, class: "back" }, row.label));
      const cells = [[String(number)], this.code(text, number, names), links];
      const line = make("div", { class: "code" }, ...cells.map((cell) => make("span", {}, ...cell)));
      line.classList.toggle("chosen", number === chosen);
      line.classList.toggle("near", Math.abs(number - chosen) <= Source.PRINTED);
      line.classList.toggle("suspected", about.some((row) => row.element.matches(".suspect")));
      return line;
    });
    const more = (words, middle) => Object.assign(make("button", {}, words), { onclick: () => this.goTo(file, chosen, middle) });
    const before = first > 1 ? [more("Earlier lines", first)] : [];
    const after = last < lines.length ? [more("Later lines", last)] : [];
    this.pane.replaceChildren(...before, ...elements, ...after);
    this.pane.scrollTop = (elements[middle - first]?.offsetTop ?? 0) - this.pane.clientHeight / 2;
  }

  /** The waveform's signals that a file declares, by the names that it has for them. */
  names(file) {
    const names = new Map();
    for (const signal of this.signals()) {
      for (const { name, at } of signal.aliases.filter((alias) => alias.at?.file === file)) {
        const bare = name.split(".").at(-1);
        names.set(bare, [...(names.get(bare) ?? []), { name, line: at.line }]);
      }
    }
    return names;
  }

  /** A name means its nearest declaration above, in each instance of the module. */
  code(text, number, names) {
    const pieces = text.split(/(\/\/.*|[A-Za-z_][\w$]*)/);
    return pieces.map((piece) => {
      if (piece.startsWith("//")) return make("span", { class: "comment" }, piece);
      const above = (names.get(piece) ?? []).filter((it) => it.line <= number);
      const nearest = Math.max(...above.map((it) => it.line));
      const meant = above.filter((it) => it.line === nearest).map((it) => it.name);
      if (meant.length === 0) return piece;
      const link = make("a", { href: "#waveform", class: "signal", title: meant.join(", ") }, piece);
      link.onclick = (event) => this.onSignal(event, meant);
      return link;
    });
  }
}

