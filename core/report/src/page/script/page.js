// Ties the rows of the page, the waveform, the answers and the sources together.

class Page {
  /** A trace is simulated for so many milliseconds before the page is drawn, and then for so many at a time. */
  static FIRST_MILLIS = 400;
  static LATER_MILLIS = 100;

  /** The place of the trace that is shown, or null. */
  trace = null;
  /** What to do once that trace is simulated. */
  #waiting = null;

  constructor(data) {
    const design = new Design(data);
    const valueOf = (signal, cycle) => (this.waveform.run ? this.waveform.text(signal, cycle) : "");
    const value = (signal, cycle = this.waveform.cursor) => this.why.ask(signal, cycle);
    const change = () => [this.source.showValues(), this.why.draw()];
    Object.assign(this, { data, design, viewers: document.querySelector(".viewers") });
    this.waveform = new Waveform({ name: (signal) => this.showDeclaration(signal), value, change });
    this.source = new Source(design, valueOf, { name: (signal) => this.showWave(signal), value });
    this.why = new Why(design, data.lines, this.waveform, (answer) => this.follow(answer));
    this.finder = new Finder(design, valueOf, (signal) => [this.source.goTo(signal.at, signal.name), this.showWave(signal)]);
    this.targets = byId("targets") && new Targets(byId("targets"));
    this.rows = [...document.querySelectorAll(".row")].map(Page.read);
    byId("trace").hidden = data.traces.length < 2;
    byId("trace").append(...data.traces.map((trace) => make("option", {}, trace.name)));
    this.listen();
    if (this.targets) this.showTarget(document.querySelector(this.targets.rows[0].element.querySelector("a").hash));
    else this.showTrace(data.traces.length > 0 ? 0 : null, data.target);
    this.visit(location.hash);
  }

  /** What the markup says of a step, suspect, waypoint or target. */
  static read(element) {
    const { label, file, signals = "[]", ...numbers } = element.dataset;
    const read = Object.entries(numbers).map(([name, digits]) => [name, Number(digits)]);
    return { element, label, file, signals: JSON.parse(signals), ...Object.fromEntries(read) };
  }

  showTarget(article) {
    if (article.matches(".shown")) return;
    document.querySelector(".target.shown")?.classList.remove("shown");
    article.classList.add("shown");
    this.targets.mark(article);
    const { trace = null, file, line } = Page.read(article);
    this.showTrace(trace, file && { file, line });
  }

  /** Shows a trace or none, and in the source its first suspect or else `at`. */
  showTrace(place, at) {
    const trace = this.data.traces[place]?.isLong ? undefined : this.data.traces[place];
    const marks = this.rows.filter((row) => row.trace === place);
    Object.assign(this, { trace: place, run: null });
    this.waveform.run = null;
    this.why.open(this.data.traces.length > 1 && trace ? ["--target", trace.name] : []);
    byId("waveform").hidden = !trace;
    this.source.rows = this.rows.filter((row) => row.trace === place || (!("trace" in row) && row.file));
    const suspect = marks.find((row) => row.element.matches(".suspect"));
    const [first] = this.design.texts.keys();
    this.source.goTo(suspect ?? at ?? (first && { file: first, line: 0 }), suspect?.signals[0] ?? trace?.name ?? "");
    if (!trace) return;
    byId("trace").selectedIndex = place;
    this.expressions = new Map(trace.shown.map(([name, id], order) => {
      const node = this.design.model.nodes[id];
      const own = order === 0 ? { kind: "check", at: trace.at, spelling: "" } : {};
      return [name, (order > 0 && this.design.find(name)) || new Signal({ name, node, type: vectorOf(node.width), ...own })];
    }));
    const kept = [...this.design.byName.values(), ...this.expressions.values()].map((signal) => signal.node);
    this.run = new Run(this.design.model, trace, kept);
    this.#waiting = null;
    this.simulate(this.run, marks, Page.FIRST_MILLIS);
  }

  simulate(run, marks, millis) {
    if (run !== this.run) return;
    run.work(millis);
    if (!run.isDone) {
      this.waveform.wait(run);
      return void setTimeout(() => this.simulate(run, marks, Page.LATER_MILLIS));
    }
    const signals = [...this.expressions.values()];
    if (signals[0].value(run, run.cycles - 1) !== 1n) throw new Error("Its simulation does not end as the kernel's did.");
    this.waveform.open(run, signals, marks);
    this.#waiting?.();
  }

  /** Does something with a trace as soon as that is shown. */
  withTrace(place, action) {
    const article = document.querySelector(`.target[data-trace="${place}"]`);
    if (article) this.showTarget(article);
    if (this.data.traces[place].isLong) this.tell("This trace is too long for the page. trace.fst has all of it.");
    else if (this.waveform.run) action();
    else this.#waiting = action;
  }

  find(name) {
    return this.expressions.get(name) ?? this.design.find(name);
  }

  /** Brings a viewer into sight. Where the viewers stand beside the findings, they come together. */
  reveal(viewer) {
    if (this.isBeside) scrollBy(0, this.viewers.getBoundingClientRect().top);
    else byId(viewer).scrollIntoView({ block: "nearest" });
  }

  focusWaveform() {
    const { rows, chosen, pane } = this.waveform;
    (rows.find((row) => row.signal === chosen[0])?.value ?? pane).focus({ preventScroll: true });
    this.reveal("waveform");
  }

  showDeclaration(signal) {
    this.source.goTo(signal.at, signal.name);
    this.reveal("source");
  }

  showWave(signal) {
    if (this.trace === null) return this.showDeclaration(signal);
    this.withTrace(this.trace, () => [this.waveform.add(signal), this.focusWaveform()]);
  }

  /** The waveform goes to an answer's value, and the source to its line, with the values that decided it. */
  follow({ signal, cycle, when = cycle, at }) {
    this.waveform.choose([signal]);
    this.waveform.point(cycle);
    this.source.goTo(at ?? signal.at, signal.kind === "check" ? this.data.traces[this.trace].name : signal.whole.name);
    this.source.showValues(when);
    this.reveal("why");
  }

  /** The viewers go to a row's cycles, signals and line, and `then` follows. */
  choose(row, then) {
    this.row = row;
    this.tell("");
    for (const other of this.rows) other.element.classList.toggle("chosen", other === row);
    const showLine = () => this.source.goTo(row.file && row, row.signals[0] ?? this.source.near);
    if (!("trace" in row)) return [showLine(), then()];
    this.withTrace(row.trace, () => {
      this.why.close();
      showLine();
      const signals = [...row.signals.map((name) => this.find(name)), ...(row.file ? this.source.signals : [])];
      this.waveform.choose([...new Set(signals.filter((it) => it).map((it) => this.waveform.shownAs(it)))]);
      this.waveform.goTo(row.first, row.last);
      then();
    });
  }

  /** Asks about a name in a row's words. */
  askAbout(row, link) {
    const signal = this.find(link.dataset.signal);
    if (!signal || signal.isMemory) return this.focusWaveform();
    this.why.show([this.why.answer(signal, this.cycleOf(row, link, signal))], true);
  }

  /** The cycle that a row means for a name: where it was sampled, or for the register that it sets, the next one. */
  cycleOf({ element, last }, link, signal) {
    const { run } = this;
    const rest = new Range();
    rest.selectNodeContents(link.parentNode);
    rest.setStartAfter(link);
    const sampled = String(rest).split(", and with ")[0].match(/ as sampled in \w+ (\d+)/);
    const hasValue = link.childNodes.length > 1;
    if (hasValue) return sampled ? Math.min(Number(sampled[1]), last) : last;
    const isRegister = last + 1 < run.cycles && storedPieces(signal, this.design, run, last + 1).length > 0;
    if (!isRegister) return last;
    const changes = link === element.querySelector("a.why") && signal.value(run, last) !== signal.value(run, last + 1);
    return changes || /^ (goes|counts|stays|is set|is reset)\b/.test(String(rest)) ? last + 1 : last;
  }

  /** Goes where an address such as `#step-0-3`, `#target-7` or `#cycle=120&signal=dut.count` leads. Says whether it did. */
  visit(hash) {
    this.tell("");
    const [element, asked] = [byId(hash.slice(1)), new URLSearchParams(hash.slice(1))];
    const row = this.rows.find((it) => it.element === element);
    if (row) this.choose(row, () => this.focusRow());
    else if (element?.matches(".target")) {
      this.showTarget(element);
      element.focus({ preventScroll: true });
      element.scrollIntoView();
    } else if (asked.has("cycle") && this.data.traces.length > 0) {
      const place = this.data.traces.findIndex((it) => it.name === asked.get("target"));
      if (place < 0 && asked.has("target")) return this.tell(`This report has no trace for ${asked.get("target")}.`);
      this.withTrace(place < 0 ? this.trace ?? 0 : place, () => {
        if (asked.get("cycle") >= this.run.cycles) this.tell(`The trace ends in cycle ${this.run.cycles - 1}.`);
        const [cycle, signal] = [clamp(Math.floor(asked.get("cycle")) || 0, 0, this.run.cycles - 1), this.find(asked.get("signal") ?? "")];
        this.waveform.goTo(cycle, cycle);
        if (signal && !signal.isMemory) this.why.ask(signal, cycle);
        this.focusWaveform();
      });
    } else return false;
    return true;
  }

  /** Says what is wrong with an address. */
  tell(text) {
    Object.assign(byId("notice"), { textContent: text, hidden: text === "" });
  }

  onClick(event) {
    const link = event.target.closest("a");
    const row = this.rows.find((it) => it.element === event.target.closest(".row"));
    if (!link) return row && !getSelection().toString() && this.choose(row, () => this.isBeside && this.reveal("waveform"));
    if (event.defaultPrevented || event.ctrlKey || event.metaKey) return;
    if (link.matches(".cycle")) this.choose(row, () => this.focusWaveform());
    else if (link.matches(".line")) this.choose(row, () => this.focusSource());
    else if (link.matches(".why")) this.choose(row, () => this.askAbout(row, link));
    else if (!link.matches(".back") && link.hash !== location.hash) return;
    else if (!this.visit(link.hash)) return;
    event.preventDefault();
  }

  focusRow() {
    this.row?.element.focus({ preventScroll: true });
    this.row?.element.scrollIntoView({ block: "nearest" });
  }

  focusSource() {
    this.source.pane.focus({ preventScroll: true });
    this.reveal("source");
  }

  onKey(event) {
    const row = this.rows.find((it) => it.element === event.target);
    if (event.key === "Enter" && row) this.choose(row, () => ("trace" in row ? this.focusWaveform() : this.focusSource()));
    else if (event.key === "Escape" && this.viewers.contains(event.target)) this.focusRow();
    else if (event.key === "/" && !event.target.matches("input, select")) this.finder.input.focus();
    else return;
    event.preventDefault();
  }

  listen() {
    document.addEventListener("click", (event) => this.onClick(event));
    document.addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("hashchange", () => this.visit(location.hash));
    byId("trace").onchange = (event) => {
      const article = document.querySelector(`.target[data-trace="${event.target.selectedIndex}"]`);
      this.showTarget(article);
      history.replaceState(null, "", `#${article.id}`);
      if (this.isBeside) article.scrollIntoView();
    };
    byId("theme").hidden = false;
    byId("theme").onclick = () => {
      const root = document.documentElement.dataset;
      const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      root.theme = isDark ? "light" : "dark";
    };
  }

  get isBeside() {
    return getComputedStyle(this.viewers).position === "sticky";
  }
}

if (FOLDER) {
  for (const folder of document.querySelectorAll(".folder")) folder.textContent = FOLDER;
  byId("where").hidden = true;
}
window.page = new Page(JSON.parse(byId("data").textContent));
