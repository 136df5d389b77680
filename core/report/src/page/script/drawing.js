// Draws the ruler and the waves. It draws what is in view and no more than a pixel can show, so a long trace costs little.

const path = (kind, d) => make("svg:path", { class: kind, d });
const label = (kind, x, y, text) => make("svg:text", { class: kind, x, y }, String(text));
const box = (left, right, top, bottom) => `M${left} ${top}H${right}V${bottom}H${left}z`;

function fill(svg, width, height, parts) {
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.replaceChildren(...parts);
}

/** `span` cycles from `first` on, across `width` pixels. `flags` are the waypoints. */
class Drawing {
  static CHARACTER = 6.7;
  /** The pixels after the last cycle in view, so that a change in it is clear of the frame. */
  static MARGIN = 3;

  constructor({ first, span, cursor, flags, run }, width) {
    Object.assign(this, { first, span, cursor, flags, cycles: run.cycles, width: Math.max(width, 1) });
    // Round cycles, some 70 pixels apart or more.
    const least = Math.max(1, (70 * span) / this.width);
    const step = [1, 2, 5, 10].map((it) => it * 10 ** Math.floor(Math.log10(least))).find((it) => it >= least);
    const from = Math.ceil(first / step);
    this.ticks = Array.from({ length: Math.ceil((first + span) / step) - from }, (_, place) => (from + place) * step);
  }

  x(cycle) {
    return clamp(((cycle - this.first) / this.span) * (this.width - Drawing.MARGIN), -10, this.width + 10);
  }

  backdrop(from, to) {
    const poles = (cycles, top) => cycles.map((cycle) => `M${Math.round(this.x(cycle)) + 0.5} ${top}V${to}`).join("");
    const left = this.x(this.cursor);
    return [
      path("grid", poles(this.ticks, from)),
      path("flagpole", poles(this.flags.map((flag) => flag.last), 0)),
      path("cursor", box(left, Math.max(this.x(this.cursor + 1), left + 2), from, to)),
    ];
  }

  ruler(svg) {
    const fits = (cycle) => this.x(cycle) + 3 + String(cycle).length * Drawing.CHARACTER <= this.width;
    const labels = this.ticks.filter(fits).map((cycle) => label("tick", this.x(cycle) + 3, 30, cycle));
    fill(svg, this.width, 34, [...this.backdrop(18, 34), ...labels, ...this.flagLabels()]);
  }

  /** Waypoints that are too close for a label each share one. */
  flagLabels() {
    const groups = [];
    for (const flag of this.flags.filter((it) => this.x(it.last) >= 0 && this.x(it.last) <= this.width)) {
      const group = groups.at(-1);
      if (group && this.x(flag.last) - group.x < 7 * Drawing.CHARACTER) group.to = flag.label;
      else groups.push({ x: this.x(flag.last), from: flag.label });
    }
    return groups.map(({ x, from, to }) => {
      const text = to ? `${from}–${to.slice(1)}` : from;
      const size = text.length * Drawing.CHARACTER + 3;
      return label("flag", x + size > this.width ? x - size : x + 3, 13, text);
    });
  }

  overview(svg, width) {
    const along = (cycle) => (cycle / this.cycles) * width;
    const pins = this.flags.map((flag) => path("pin", `M${along(flag.last + 0.5)} 10l-4 -8h8z`));
    const [left, right] = [along(this.first), along(this.first + this.span)];
    const seen = path("window", box(Math.min(left, width - 4), Math.max(right, left + 4), 10, 22));
    fill(svg, width, 24, [path("whole", box(0, width, 14, 18)), seen, ...pins]);
  }

  /** A clock has one period in each cycle. */
  clock(svg) {
    let outline = path("busy", box(0, this.width, 3.5, 16.5));
    if (this.width / this.span >= 6) {
      const cycles = Array.from({ length: Math.ceil(this.span) + 1 }, (_, place) => Math.floor(this.first) + place);
      outline = path("wave", cycles.map((it) => `M${this.x(it)} 16.5V3.5H${this.x(it + 0.5)}V16.5H${this.x(it + 1)}`).join(""));
    }
    fill(svg, this.width, 20, [...this.backdrop(0, 20), outline]);
  }

  /** `show` gives a value's text, and is null for a single bit. A text is drawn whole or not at all. */
  wave(svg, wave, show) {
    const [parts, labels] = [{ wave: "", high: "", busy: "" }, []];
    const start = (place) => wave.starts[place] ?? this.cycles;
    for (let place = wave.placeOf(this.first); start(place) < Math.min(this.first + this.span, this.cycles); place++) {
      const [left, right] = [this.x(start(place)), this.x(start(place + 1))];
      const later = wave.placeOf(start(place) + (2 * this.span) / this.width);
      if (later > place + 1) {
        // Several changes within two pixels are drawn as a block.
        parts.busy += box(left, Math.max(this.x(start(later)), left + 1), 3.5, 16.5);
        place = later - 1;
      } else if (!show) {
        const [level, before] = wave.value(place) ? [3.5, 16.5] : [16.5, 3.5];
        parts.wave += `M${left} ${place > 0 ? before : level}V${level}H${right}`;
        if (wave.value(place)) parts.high += box(left, right, 3.5, 16.5);
      } else {
        const slope = Math.min(2, (right - left) / 2);
        parts.wave += `M${left} 10L${left + slope} 3.5H${right - slope}L${right} 10L${right - slope} 16.5H${left + slope}z`;
        const [from, to] = [Math.max(left, 0), Math.min(right, this.width)];
        const text = to - from > 10 ? show(wave.value(place)) : "";
        const spare = to - from - text.length * Drawing.CHARACTER;
        if (text && spare >= 3) labels.push(label("value", from + spare / 2, 14, text));
      }
    }
    const outlines = Object.entries(parts).map(([kind, outline]) => path(kind, outline));
    fill(svg, this.width, 20, [...this.backdrop(0, 20), ...outlines, ...labels]);
  }
}
