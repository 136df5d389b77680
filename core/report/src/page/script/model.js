// The model's nodes, and what each operator computes. A value is a BigInt, or for a memory a tree of them.

/**
 * A memory is a binary tree over the bits of its index, in which a BigInt stands for all the words below it.
 * A write shares all but one path with the memory before it.
 */
const Memory = {
  read(tree, index, bits) {
    for (let bit = BigInt(bits); Array.isArray(tree); ) tree = tree[Number((index >> --bit) & 1n)];
    return tree;
  },

  write(tree, index, bits, word) {
    if (bits === 0 || tree === word) return word;
    const side = Number((index >> BigInt(bits - 1)) & 1n);
    const halves = Memory.halves(tree);
    const half = Memory.write(halves[side], index, bits - 1, word);
    return half === halves[side] ? tree : halves.with(side, half);
  },

  halves: (tree) => (Array.isArray(tree) ? tree : [tree, tree]),

  equal(a, b) {
    if (a === b || !(Array.isArray(a) || Array.isArray(b))) return a === b;
    return [0, 1].every((side) => Memory.equal(Memory.halves(a)[side], Memory.halves(b)[side]));
  },
};

const ones = (width) => (1n << BigInt(width)) - 1n;
const bit = (isSet) => (isSet ? 1n : 0n);
const signed = (node, value) => BigInt.asIntN(node.width, value);

/** Each takes its node and the values of its operands. The meanings are those of SMT-LIB. */
const OPERATORS = {
  Const: (node) => node.value,
  Not: (node, a) => a ^ node.mask,
  RedAnd: (node, a) => bit(a === node.a.mask),
  RedOr: (node, a) => bit(a !== 0n),
  RedXor: (node, a) => bit(a.toString(2).split("1").length % 2 === 0),
  And: (node, a, b) => a & b,
  Or: (node, a, b) => a | b,
  Xor: (node, a, b) => a ^ b,
  Eq: (node, a, b) => bit(node.a.index ? Memory.equal(a, b) : a === b),
  Ult: (node, a, b) => bit(a < b),
  Slt: (node, a, b) => bit(signed(node.a, a) < signed(node.a, b)),
  Add: (node, a, b) => (a + b) & node.mask,
  Sub: (node, a, b) => (a - b) & node.mask,
  Mul: (node, a, b) => (a * b) & node.mask,
  Udiv: (node, a, b) => (b === 0n ? node.mask : a / b),
  Urem: (node, a, b) => (b === 0n ? a : a % b),
  Shl: (node, a, b) => (b >= node.width ? 0n : (a << b) & node.mask),
  Lshr: (node, a, b) => (b >= node.width ? 0n : a >> b),
  Ashr: (node, a, b) => (signed(node, a) >> (b >= node.width ? BigInt(node.width) : b)) & node.mask,
  Concat: (node, a, b) => (a << node.value) | b,
  Slice: (node, a) => (a >> node.value) & node.mask,
  Uext: (node, a) => a,
  Sext: (node, a) => signed(node.a, a) & node.mask,
  Ite: (node, a, b, c) => (a === 0n ? c : b),
  Read: (node, a, b) => Memory.read(a, b, node.a.index),
  Write: (node, a, b, c) => Memory.write(a, b, node.index, c),
};

class Model {
  constructor({ nodes, states, inputs }) {
    const masks = new Map();
    this.nodes = [];
    for (const text of nodes.split(";")) {
      const [op, width, index, ...rest] = text.split(" ");
      if (!masks.has(width)) masks.set(width, ones(width));
      // `value` is a constant's value, a slice's lowest bit, or the width of a concatenation's low part.
      let value = op === "Const" ? BigInt(`0x${rest.pop()}`) : op === "Slice" ? BigInt(rest.pop()) : 0n;
      const operands = rest.map((id) => this.nodes[id]);
      const [a = null, b = a, c = a] = operands;
      if (op === "Concat") value = BigInt(b.width);
      const sort = { width: Number(width), index: Number(index), mask: masks.get(width) };
      this.nodes.push({ id: this.nodes.length, op, apply: OPERATORS[op] ?? null, ...sort, value, operands, a, b, c, init: null, next: null });
    }
    this.inputs = inputs.map((id) => this.nodes[id]);
    this.states = states.map(([id, init, next]) => Object.assign(this.nodes[id], { init: this.nodes[init] ?? null, next: this.nodes[next] }));
  }
}

/** A node's value. `given` has the values of inputs, states and any other nodes, and `known` keeps all that are found. */
function evaluate(root, given, known) {
  // Logic may be deeper than the stack.
  for (const open = [root]; open.length > 0; ) {
    const node = open.at(-1);
    let value = known.get(node) ?? given(node);
    if (value === undefined) {
      const missing = node.operands.filter((it) => !known.has(it));
      if (missing.length > 0 && open.push(...missing)) continue;
      value = node.apply(node, known.get(node.a), known.get(node.b), known.get(node.c));
    }
    known.set(open.pop(), value);
  }
  return known.get(root);
}
