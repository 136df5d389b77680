// Which line of the sources gave a value.

class Lines {
  #producers = new Map();
  #stores = new Map();

  constructor({ operations, origins }, design) {
    const { nodes } = design.model;
    const all = new Map();
    for (const [number, node, at, reads, form] of operations) {
      const [condition, arms, variable] = Array.isArray(form) ? form : [];
      const operation = { node: nodes[node], at: design.location(at), condition: nodes[condition], arms, variable };
      operation.reads = reads.map((it) => all.get(it)).filter((it) => it);
      all.set(number, operation);
      if (form === 1) this.#stores.set(operation.node, operation);
      else addTo(this.#producers, operation.node, operation);
    }
    this.origins = new Map(origins.map(([node, at]) => [nodes[node], design.location(at)]));
    this.design = design;
  }

  of(signal, cause, run) {
    const node = cause.how === "written" ? cause.piece.node : signal.node;
    const operation = this.#stores.get(node) ?? this.#producers.get(node)?.[0];
    return operation?.at ?? this.origins.get(node) ?? signal.at;
  }
}
