// Sorts and filters the table of targets.

class Targets {
  constructor(section) {
    const body = section.querySelector("tbody");
    const rows = [...body.rows].map((element) => ({ element, cells: [...element.cells].map((cell) => cell.textContent) }));
    const verdicts = new Map();
    for (const row of rows) addTo(verdicts, row.cells[1], row);
    const options = [...verdicts].map(([verdict, own]) => make("option", { value: verdict }, `${verdict} (${own.length})`));
    const oninput = () => this.filter();
    this.words = make("input", { id: "filter", type: "search", placeholder: "Filter", "aria-label": "Filter the targets", oninput });
    this.verdict = make("select", { id: "verdict", "aria-label": "Verdict", oninput }, make("option", { value: "" }, "every verdict"), ...options);
    this.tally = make("span", { class: "note", role: "status" });
    const title = section.querySelector("h2");
    section.prepend(make("div", { class: "toolbar" }, title, this.tally, this.words, this.verdict));
    Object.assign(this, { body, rows, titles: [...section.querySelectorAll("th")] });
    this.titles.forEach((cell, column) => (cell.firstChild.onclick = () => this.sort(column)));
    body.onclick = (event) => event.target.closest("a") || getSelection().toString() || event.target.closest("tr").querySelector("a").click();
    // The verdicts keep their order, and `lane[2]` comes before `lane[10]`.
    const order = [...verdicts.keys()];
    this.arrange((a, b) => order.indexOf(a[1]) - order.indexOf(b[1]) || naturally(a[0], b[0]));
    this.filter();
  }

  /** `order` compares the cells of two rows. */
  arrange(order) {
    this.rows.sort((a, b) => order(a.cells, b.cells));
    for (const row of this.rows) this.body.append(row.element);
  }

  filter() {
    const words = this.words.value.toLowerCase().split(/\s+/);
    for (const { element, cells } of this.rows) {
      const text = cells.join(" ").toLowerCase();
      element.hidden = !words.every((word) => text.includes(word)) || !["", cells[1]].includes(this.verdict.value);
    }
    this.tally.textContent = `${this.rows.filter((row) => !row.element.hidden).length} of ${this.rows.length}`;
  }

  /** Sorts by a column, or turns its order round. Empty cells come last. */
  sort(column) {
    const sign = this.titles[column].ariaSort === "ascending" ? -1 : 1;
    for (const cell of this.titles) cell.ariaSort = null;
    this.titles[column].ariaSort = sign > 0 ? "ascending" : "descending";
    this.arrange((a, b) => !a[column] - !b[column] || sign * naturally(a[column], b[column]));
  }

  /** Marks the row that leads to an article. */
  mark(article) {
    for (const { element } of this.rows) element.classList.toggle("chosen", element.querySelector("a").hash === `#${article.id}`);
  }
}
