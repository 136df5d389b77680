// Which operands decided a value, and when a register or a memory's word was last written.
//
// A piece is some bits of a node: `{ node, mask, address, offset }`. In a memory, `address` is the word. If the bits are
// copied unchanged to where the walk began, `offset` is how far they move up on the way. Otherwise it is null.

/** The pieces that decided a piece's value. `valueOf` gives any node's value in that cycle. */
function deciding({ node, mask, address, offset }, valueOf) {
  const { a, b, c } = node;
  const read = (operand, bits = operand.mask) => ({ node: operand, mask: bits, offset: null });
  const copy = (operand, bits, up = 0n, word = undefined) => ({
    node: operand, mask: bits & operand.mask, address: word, offset: offset === null ? null : offset + up,
  });
  switch (node.op) {
    case "Ite":
      return [read(a), copy(valueOf(a) === 0n ? c : b, mask, 0n, address)];
    case "Slice":
      return [copy(a, mask << node.value, -node.value)];
    case "Concat":
      return [copy(a, mask >> node.value, node.value), copy(b, mask)];
    case "Uext":
      return [copy(a, mask)];
    case "Read":
      return [copy(a, mask, 0n, valueOf(b)), read(b)];
    case "Write":
      if (address === undefined) return node.operands.map((it) => read(it));
      return valueOf(b) === address ? [read(b), copy(c, mask)] : [copy(a, mask, 0n, address)];
    case "And":
    case "Or": {
      // An operand has no say in the bits that the other forces, unless it forces them too.
      const [byA, byB] = [a, b].map((it) => mask & (node.op === "And" ? ~valueOf(it) : valueOf(it)));
      return [copy(a, mask & ~byB), read(a, byA & byB), copy(b, mask & ~byA), read(b, byA & byB)];
    }
    case "Not":
    case "Xor":
      return node.operands.map((it) => read(it, mask));
    default:
      return node.operands.map((it) => read(it));
  }
}

/** Calls `visit` with a piece and all that decided it in a cycle, and goes on from each for which it returns true. */
function walkBack(first, run, cycle, visit) {
  const [open, seen, valueOf] = [[first], new Map(), (node) => run.value(node, cycle)];
  while (open.length > 0) {
    const piece = open.pop();
    const key = `${piece.node.id} ${piece.address} ${piece.offset}`;
    const mask = piece.mask & ~(seen.get(key) ?? 0n);
    if (mask === 0n) continue;
    seen.set(key, piece.mask | (seen.get(key) ?? 0n));
    if (visit({ ...piece, mask })) open.push(...deciding({ ...piece, mask }, valueOf).reverse());
  }
}

const pieceOf = (signal) => ({ node: signal.node, mask: signal.mask, address: signal.node.index ? signal.address : undefined, offset: 0n });
const nextOf = (piece) => ({ ...piece, node: piece.node.next, offset: 0n });

/** The pieces of registers that a signal consists of, if it is a register. An asynchronous reset may stand before them. */
function storedPieces(signal, design, run, cycle) {
  const isRegister = signal.node.op === "State" || design.byNode.get(signal.node)?.some((it) => it.kind === "register");
  const pieces = [];
  walkBack(pieceOf(signal), run, cycle, (piece) => {
    if (piece.offset !== null && piece.node.op === "State") pieces.push(piece);
    return isRegister && piece.offset !== null;
  });
  return pieces;
}

/** The last cycle before `cycle` in which any of a register's bits was written, and those bits. Null if there is none. */
function lastWrite(stored, run, cycle) {
  while (--cycle >= 0 && stored.node.next !== stored.node) {
    let kept = 0n;
    walkBack(nextOf(stored), run, cycle, ({ node, mask, address, offset }) => {
      if (node === stored.node && offset === 0n && address === stored.address) kept |= mask;
      return offset !== null;
    });
    if (kept !== stored.mask) return { when: cycle, stored: { ...stored, mask: stored.mask & ~kept } };
  }
  return null;
}

/** Joins the pieces of each node and word. */
function merged(pieces) {
  const joined = new Map();
  for (const piece of pieces) {
    const key = `${piece.node.id} ${piece.address} ${piece.node.op === "Const" ? piece.signal.name : ""}`;
    joined.set(key, { ...piece, mask: piece.mask | (joined.get(key)?.mask ?? 0n) });
  }
  return [...joined.values()];
}

/**
 * The pieces of the nearest named signals, inputs and states that decided a piece in the model. One that `isOwn` has
 * the name that was asked about, so the walk goes on through it.
 */
function operandsOf(first, isOwn, design, run, cycle) {
  const found = [];
  walkBack(first, run, cycle, (piece) => {
    const { node } = piece;
    const isPassed = node.apply && (!design.byNode.has(node) || (isOwn && node === first.node));
    if (!isPassed) found.push(piece);
    return isPassed;
  });
  return merged(found);
}

/**
 * Why a signal has its value in a cycle. `how` is `clock`, `constant`, `input`, `unknown`, `initial`, `uninitialised`,
 * `written` or `computed`. The last two are decided in the cycle `when`. `stored` is the piece of a register.
 */
function causeOf(signal, design, run, cycle) {
  const { node } = signal;
  if (signal.kind === "clock") return { how: "clock" };
  if (node.op === "Const") return { how: "constant" };
  if (design.unknowns.has(node)) return { how: "unknown", ...design.unknowns.get(node) };
  if (node.op === "Input" || design.byNode.get(node)?.some((it) => it.kind === "input")) return { how: "input" };
  const pieces = storedPieces(signal, design, run, cycle);
  if (pieces.length === 0) return { how: "computed", when: cycle };
  const writes = pieces.map((piece) => lastWrite(piece, run, cycle)).filter((it) => it);
  if (writes.length > 0) return { how: "written", ...writes.reduce((latest, it) => (it.when > latest.when ? it : latest)) };
  return { how: pieces.every((it) => it.node.init) ? "initial" : "uninitialised", stored: pieces[0] };
}
