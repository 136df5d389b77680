// A signal or a part of one: its fields, elements and bits, its wave, and its values as text.

const RADIXES = ["auto", "hex", "decimal", "signed", "binary"];

const countOf = ({ left, right }) => Math.abs(left - right) + 1;
const widthOf = (type) => type.width ?? countOf(type.range) * (type.element ? widthOf(type.element) : 1);
const vectorOf = (width) => ({ kind: "vector", range: { left: width - 1, right: 0 }, signed: false });

class Signal {
  /** The place of the lowest bit within the node, or within a word of a memory. */
  low = 0;
  /** In a memory, the index of the first word. */
  address = 0n;
  parent = null;
  #parts = new Map();
  #wave = null;

  /** `node` is null if the page has no trace. `spelling` is the name as SystemVerilog. */
  constructor({ name, node, type, kind = "wire", at = null, spelling = null }) {
    Object.assign(this, { name, node, type, kind, at, spelling: spelling ?? name, width: widthOf(type) });
    this.isMemory = node?.index > 0;
  }

  /** The declared signal that this is a part of. */
  get whole() {
    return this.parent?.whole ?? this;
  }

  /** The variable's name in its own scope: `count` for `dut.slot[2].count[3:0]`. */
  get variable() {
    return this.whole.name.split(".").at(-1).replace(/^\$/, "").split(/[[$]/)[0];
  }

  get mask() {
    return ones(this.width) << BigInt(this.low);
  }

  get partCount() {
    if (this.type.fields) return this.type.fields.length;
    return this.type.element || this.width > 1 ? countOf(this.type.range) : 0;
  }

  #select(selector, type, low, address = this.address) {
    if (!this.#parts.has(selector)) {
      const part = new Signal({ ...this, name: this.name + selector, spelling: this.spelling + selector, type });
      const isMemory = this.isMemory && part.width > this.node.width;
      this.#parts.set(selector, Object.assign(part, { parent: this, selector, low, address, isMemory }));
    }
    return this.#parts.get(selector);
  }

  /** A field, an element or a bit. They are numbered from 0, in the order of the declaration. */
  part(place) {
    const { fields, range, element = vectorOf(1) } = this.type;
    if (fields) return this.#select(`.${fields[place].name}`, fields[place].type, this.low + fields[place].offset);
    const index = range.left + place * Math.sign(range.right - range.left);
    if (!this.isMemory) return this.#select(`[${index}]`, element, this.low + (this.partCount - 1 - place) * widthOf(element));
    const words = BigInt(Math.max(1, widthOf(element) / this.node.width));
    return this.#select(`[${index}]`, element, 0, this.address + BigInt(index - Math.min(range.left, range.right)) * words);
  }

  /** The part that `.field`, `[index]` or `[left:right]` selects, or null. */
  select(selector) {
    const { fields, range } = this.type;
    if (selector.startsWith(".")) {
      const place = fields?.findIndex((field) => field.name === selector.slice(1)) ?? -1;
      return place < 0 ? null : this.part(place);
    }
    const { left, right } = fields ? vectorOf(this.width).range : range;
    const places = selector.slice(1, -1).split(":").map((index) => (index - left) * (right < left ? -1 : 1));
    if (!places.every((place) => place >= 0 && place <= Math.abs(left - right)) || places[0] > places.at(-1)) return null;
    if (places.length === 1 && !fields) return this.part(places[0]);
    const size = this.width / countOf({ left, right });
    const low = this.low + this.width - (places.at(-1) + 1) * size;
    return this.isMemory ? null : this.#select(selector, vectorOf((places.at(-1) - places[0] + 1) * size), low);
  }

  /** The smallest field, element or single bit that has some bits of the node, in a memory at an address. */
  covering(mask, address) {
    const { fields, range, element } = this.type;
    if (this.isMemory) {
      if (address === undefined) return this;
      const offset = Number((address - this.address) / BigInt(Math.max(1, widthOf(element) / this.node.width)));
      return this.select(`[${Math.min(range.left, range.right) + offset}]`)?.covering(mask, address) ?? this;
    }
    if (this.partCount === 0 || this.type.members) return this;
    const top = mask.toString(2).length - 1 - this.low;
    const isAt = (field) => field.offset <= top && top < field.offset + widthOf(field.type);
    const place = fields ? fields.findIndex(isAt) : this.partCount - 1 - Math.floor((top * this.partCount) / this.width);
    const part = place >= 0 && place < this.partCount ? this.part(place) : null;
    return part && (mask & ~part.mask) === 0n ? part.covering(mask, address) : this;
  }

  isAliasOf(other) {
    return ["node", "low", "width", "address"].every((key) => this[key] === other[key]) && this.node.op !== "Const";
  }

  /** This part's share of its node's value. */
  #extract(value) {
    if (this.isMemory) return value;
    const word = this.node.index ? Memory.read(value, this.address, this.node.index) : value;
    return (word & this.mask) >> BigInt(this.low);
  }

  value(run, cycle) {
    return this.#extract(run.value(this.node, cycle));
  }

  wave(run) {
    const whole = run.waves[this.node.id];
    if (!this.parent) return whole;
    if (this.#wave?.whole !== whole) this.#wave = { whole, own: whole.map((value) => this.#extract(value)) };
    return this.#wave.own;
  }

  /** A value as text. A member of an enum goes by its name, unless `isNumber`. */
  show(value, radix, isNumber = false) {
    if (this.kind === "clock") return "clock";
    if (this.isMemory) return counted(this.width / this.node.width, "word");
    const member = isNumber ? undefined : this.type.members?.get(value);
    if (member !== undefined || this.width === 1) return member ?? String(value);
    if (radix === "auto") {
      const isCount = this.width <= 24 || value < 65536n;
      radix = this.type.signed && this.width <= 64 ? "signed" : isCount ? "decimal" : "hex";
    }
    if (radix === "hex") return `'h${value.toString(16)}`;
    if (radix === "binary") return `'b${value.toString(2).padStart(this.width, "0")}`;
    return String(radix === "signed" ? BigInt.asIntN(this.width, value) : value);
  }

  /** The most characters that a value can take. */
  longest(radix, isNumber) {
    const extremes = this.isMemory ? [0n] : [ones(this.width), 1n << BigInt(this.width - 1), ...(this.type.members?.keys() ?? [])];
    return Math.max(...extremes.map((value) => this.show(value, radix, isNumber).length));
  }
}
