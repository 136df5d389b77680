// The waveform. It draws what is in view and no more than a pixel can show, so a long trace costs little.

/** An element of HTML, or of SVG if `tag` starts with `svg:`. Text goes in as text, never as markup. */
function make(tag, attributes = {}, ...children) {
  const element = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

class Signal {
  constructor(data, cycles) {
    Object.assign(this, data, { cycles });
  }

  /** `starts[i]` is the first cycle of `values[i]`. The runs end with the trace, and may begin after it does. */
  unpack() {
    const runs = this.runs ? this.runs.split(" ") : [];
    this.values = new Array(runs.length);
    this.starts = new Uint32Array(runs.length + 1).fill(this.cycles);
    for (let i = runs.length - 1; i >= 0; i--) {
      const star = runs[i].indexOf("*");
      this.values[i] = star < 0 ? runs[i] : runs[i].slice(0, star);
      this.starts[i] = this.starts[i + 1] - (star < 0 ? 1 : Number(runs[i].slice(star + 1)));
    }
  }

  /** The place of the run that has a cycle, or -1 before the first. */
  runAt(cycle) {
    if (!this.values) this.unpack();
    let [low, high] = [-1, this.values.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.starts[middle] <= cycle) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** A value as the story has it. */
  show(run) {
    if (run < 0) return "?";
    const digits = this.values[run];
    const number = BigInt(`0x${digits}`);
    if (Object.hasOwn(this.members, digits)) return this.members[digits];
    if (this.isSigned && this.width <= 64) return String(BigInt.asIntN(this.width, number));
    return this.width <= 24 || number < 65536n ? String(number) : `'h${digits}`;
  }

  isCalled(name) {
    return this.name === name || this.aliases.some((alias) => alias.name === name);
  }
}

class Waveform {
  static FEWEST_CYCLES = 4;
  static NEAR_CYCLES = 24;
  static CHARACTER = 6.7;

  /** `rows` are the page's steps, suspects and waypoints. `onName` hears of a click on a signal. */
  constructor(traces, rows, onName) {
    this.traces = traces.map((it) => ({ ...it, signals: it.signals.map((data) => new Signal(data, it.cycles)) }));
    Object.assign(this, { rows, onName, chosen: [], pane: byId("waves") });
    byId("waveform").hidden = false;
    byId("trace").hidden = traces.length === 1;
    byId("trace").append(...traces.map((trace) => make("option", {}, trace.name)));
    this.listen();
    this.open(0);
  }

  open(place) {
    this.trace = this.traces[place];
    byId("trace").selectedIndex = place;
    byId("cursor").max = this.trace.cycles - 1;
    this.marks = this.rows.filter((row) => row.trace === place);
    this.flags = this.marks.filter((row) => row.element.matches(".waypoint"));
    this.cursor = this.trace.cycles - 1;
    this.layOut();
    this.view(0, this.trace.cycles);
  }

  layOut() {
    const isChosen = (signal) => this.chosen.some((name) => signal.isCalled(name));
    const shown = this.trace.signals.filter((it) => it.isFirst || byId("more").checked || isChosen(it));
    this.ruler = make("svg:svg", { "aria-hidden": true });
    this.waveRows = shown.map((signal, place) => {
      const name = make("a", { title: signal.name }, signal.name);
      if (signal.aliases[0]?.at) name.href = "#source";
      name.onclick = (event) => this.onName(event, signal);
      const [value, svg] = [make("span"), make("svg:svg", { "aria-hidden": true })];
      const element = make("div", { class: place === 0 ? "wave-row check" : "wave-row" }, name, value, svg);
      element.classList.toggle("chosen", isChosen(signal));
      return { signal, value, svg, element };
    });
    const ruler = make("div", { class: "wave-row ruler" }, make("b", {}, "Signal"), make("span", {}, "Value"), this.ruler);
    this.pane.replaceChildren(ruler, ...this.waveRows.map((it) => it.element));
  }

  /** Shows some cycles of a trace with the cursor on the last, and points out some signals. */
  goTo(place, first, last, signals) {
    if (this.trace !== this.traces[place]) this.open(place);
    this.cursor = last;
    const span = Math.max(Waveform.NEAR_CYCLES, (last - first) * 1.1);
    this.choose(signals, (first + last + 1 - span) / 2, span);
  }

  choose(signals, first = this.first, span = this.span) {
    this.chosen = signals;
    this.layOut();
    this.view(first, span);
    const waveRow = this.pane.querySelector(".chosen");
    const isHidden = waveRow && Math.abs(waveRow.offsetTop - this.pane.scrollTop - this.pane.clientHeight / 2) > this.pane.clientHeight / 2 - 40;
    if (isHidden) this.pane.scrollTop = waveRow.offsetTop - this.pane.clientHeight / 2;
  }

  view(first, span) {
    this.span = Math.min(Math.max(span, Waveform.FEWEST_CYCLES), this.trace.cycles);
    this.first = clamp(first, 0, this.trace.cycles - this.span);
    this.draw();
  }

  zoom(factor, around = clamp(this.cursor + 0.5, this.first, this.first + this.span)) {
    const span = Math.max(this.span * factor, Waveform.FEWEST_CYCLES);
    this.view(around - ((around - this.first) * span) / this.span, span);
  }

  point(cycle) {
    this.cursor = clamp(Math.floor(cycle), 0, this.trace.cycles - 1);
    const isInView = this.cursor >= this.first && this.cursor + 1 <= this.first + this.span;
    this.view(isInView ? this.first : this.cursor - this.span / 2, this.span);
  }

  listen() {
    byId("trace").onchange = (event) => this.open(event.target.selectedIndex);
    byId("cursor").onchange = (event) => this.point(Number(event.target.value));
    byId("more").onchange = () => this.choose(this.chosen);
    const marked = () => this.marks.flatMap((row) => [row.first, row.last]);
    const keys = {
      ArrowLeft: () => this.point(this.cursor - 1),
      ArrowRight: () => this.point(this.cursor + 1),
      Home: () => this.point(0),
      End: () => this.point(Infinity),
      "[": () => this.point(Math.max(0, ...marked().filter((cycle) => cycle < this.cursor))),
      "]": () => this.point(Math.min(...marked().filter((cycle) => cycle > this.cursor))),
      "+": (byId("zoom-in").onclick = () => this.zoom(0.5)),
      "=": () => this.zoom(0.5),
      "-": (byId("zoom-out").onclick = () => this.zoom(2)),
      0: (byId("zoom-all").onclick = () => this.zoom(this.trace.cycles)),
    };
    this.pane.onkeydown = (event) => {
      if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    };

    const fraction = (event, svg) => (event.clientX - svg.getBoundingClientRect().left) / svg.clientWidth;
    const cycleAt = (event) => this.first + fraction(event, this.ruler) * this.span;
    this.pane.onwheel = (event) => {
      if (event.ctrlKey) this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), cycleAt(event));
      else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      else this.view(this.first + (event.deltaX / this.ruler.clientWidth) * this.span, this.span);
      event.preventDefault();
    };
    this.pane.onpointerdown = (down) => {
      if (!down.target.closest("svg")) return;
      const [held, pane] = [cycleAt(down), this.pane];
      let isDragged = false;
      pane.setPointerCapture(down.pointerId);
      pane.onpointermove = (event) => {
        isDragged ||= Math.abs(event.clientX - down.clientX) > 3;
        if (isDragged) this.view(this.first + held - cycleAt(event), this.span);
      };
      pane.onpointerup = () => void (isDragged || this.point(held));
      pane.onlostpointercapture = () => (pane.onpointermove = pane.onpointerup = null);
    };
    byId("overview").onclick = (event) => this.point(fraction(event, byId("overview")) * this.trace.cycles);
    new ResizeObserver(() => this.draw()).observe(this.pane);
    // The page's width on paper is not known yet, and a drawing stretches to it.
    addEventListener("beforeprint", () => this.draw(470, 690));
    addEventListener("afterprint", () => this.draw());
  }

  draw(width = this.ruler.clientWidth, whole = byId("overview").clientWidth) {
    const x = (cycle) => clamp(((cycle - this.first) / this.span) * width, -10, width + 10);
    const fill = (svg, width, height, ...parts) => {
      svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
      svg.setAttribute("preserveAspectRatio", "none");
      svg.replaceChildren(...parts);
    };
    const ticks = this.ticks(width);
    const poles = (cycles, from, to) => cycles.map((cycle) => `M${Math.round(x(cycle)) + 0.5} ${from}V${to}`).join("");
    const backdrop = (from, to) => [
      path("grid", poles(ticks, from, to)),
      path("flagpole", poles(this.flags.map((flag) => flag.last), 0, to)),
      path("cursor", box(x(this.cursor), Math.max(x(this.cursor + 1), x(this.cursor) + 2), from, to)),
    ];
    const labels = ticks.map((cycle) => label("tick", x(cycle) + 3, 30, cycle));
    fill(this.ruler, width, 34, ...backdrop(18, 34), ...labels, ...this.flagLabels(x, width));
    for (const { signal, value, svg } of this.waveRows) {
      value.textContent = value.title = signal.show(signal.runAt(this.cursor));
      fill(svg, width, 20, ...backdrop(0, 20), ...this.wave(signal, x, width));
    }
    const along = (cycle) => (cycle / this.trace.cycles) * whole;
    const pins = this.flags.map((flag) => path("pin", `M${along(flag.last + 0.5)} 10l-4 -8h8z`));
    const [left, right] = [along(this.first), along(this.first + this.span)];
    const seen = path("window", box(Math.min(left, whole - 4), Math.max(right, left + 4), 10, 22));
    fill(byId("overview"), whole, 24, path("whole", box(0, whole, 14, 18)), seen, ...pins);
    byId("cursor").value = this.cursor;
  }

  /** Round cycles, some 70 pixels apart or more. */
  ticks(width) {
    const least = Math.max(1, (70 * this.span) / Math.max(width, 1));
    const step = [1, 2, 5, 10].map((it) => it * 10 ** Math.floor(Math.log10(least))).find((it) => it >= least);
    const first = Math.ceil(this.first / step);
    const count = Math.ceil((this.first + this.span) / step) - first;
    return Array.from({ length: count }, (_, place) => (first + place) * step);
  }

  /** Waypoints that are too close for a label each share one. */
  flagLabels(x, width) {
    const groups = [];
    for (const flag of this.flags.filter((it) => x(it.last) >= 0 && x(it.last) <= width)) {
      const group = groups.at(-1);
      if (group && x(flag.last) - group.x < 7 * Waveform.CHARACTER) group.to = flag.label;
      else groups.push({ x: x(flag.last), from: flag.label });
    }
    return groups.map(({ x, from, to }) => {
      const text = to ? `${from}–${to.slice(1)}` : from;
      const size = text.length * Waveform.CHARACTER + 3;
      return label("flag", x + size > width ? x - size : x + 3, 13, text);
    });
  }

  wave(signal, x, width) {
    const end = this.first + this.span;
    const parts = { wave: "", high: "", busy: "" };
    const labels = [];
    let run = signal.runAt(this.first);
    if (run < 0) labels.push(label("tick", 4, 14, `kept from cycle ${signal.starts[0]} on`));
    for (run = Math.max(run, 0); run < signal.values.length && signal.starts[run] < end; run++) {
      const [left, right] = [x(signal.starts[run]), x(signal.starts[run + 1])];
      const later = signal.runAt(signal.starts[run] + (2 * this.span) / Math.max(width, 1));
      if (later > run + 1) {
        // Several changes within two pixels are drawn as a block.
        parts.busy += box(left, Math.max(x(signal.starts[later]), left + 1), 3.5, 16.5);
        run = later - 1;
      } else if (signal.width === 1) {
        const isSet = signal.values[run] === "1";
        parts.wave += `M${left} ${run > 0 ? (isSet ? 16.5 : 3.5) : isSet ? 3.5 : 16.5}V${isSet ? 3.5 : 16.5}H${right}`;
        if (isSet) parts.high += box(left, right, 3.5, 16.5);
      } else {
        const slope = Math.min(2, (right - left) / 2);
        parts.wave += `M${left} 10L${left + slope} 3.5H${right - slope}L${right} 10L${right - slope} 16.5H${left + slope}z`;
        const [from, to] = [Math.max(left, 0), Math.min(right, width)];
        const room = Math.floor((to - from - 4) / Waveform.CHARACTER);
        const text = room > 0 ? signal.show(run) : "";
        const fitted = text.length <= room ? text : room > 3 ? `${text.slice(0, room - 1)}…` : "";
        if (fitted) labels.push(label("value", (from + to - fitted.length * Waveform.CHARACTER) / 2, 14, fitted));
      }
    }
    return [...Object.entries(parts).map(([kind, outline]) => path(kind, outline)), ...labels];
  }
}

const path = (kind, d) => make("svg:path", { class: kind, d });
const label = (kind, x, y, text) => make("svg:text", { class: kind, x, y }, String(text));
const box = (left, right, top, bottom) => `M${left} ${top}H${right}V${bottom}H${left}z`;

