// Ties the rows of the page, the waveform and the sources together.

const data = JSON.parse(byId("data").textContent);

const rows = [...document.querySelectorAll(".row")].map((element) => {
  const { label, file, signals, ...numbers } = element.dataset;
  const read = Object.entries(numbers).map(([name, digits]) => [name, Number(digits)]);
  return { element, label, file, signals: JSON.parse(signals), ...Object.fromEntries(read) };
});

/** A link to a viewer scrolls there, unless the viewers are in sight beside it. */
function stayIfBeside(event) {
  const viewers = document.querySelector(".viewers");
  if (getComputedStyle(viewers).position !== "sticky") return;
  event.preventDefault();
  scrollBy(0, Math.max(0, viewers.getBoundingClientRect().top));
}

const waveform = data.traces.length === 0 ? null : new Waveform(data.traces, rows, (event, signal) => {
  const at = signal.aliases[0]?.at;
  if (at) source?.goTo(at.file, at.line);
  stayIfBeside(event);
});

const source = data.sources.length === 0 ? null : new Source(data.sources, rows, () => waveform?.trace.signals ?? [], (event, names) => {
  waveform.choose(names);
  stayIfBeside(event);
});

function choose(row) {
  for (const other of rows) other.element.classList.toggle("chosen", other === row);
  if ("first" in row) waveform.goTo(row.trace, row.first, row.last, row.signals);
  if (row.file) source?.goTo(row.file, row.line);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".row a.cycle, .row a.line, a.back");
  if (!link) return;
  const isBack = link.matches(".back");
  const element = isBack ? byId(link.hash.slice(1)) : link.closest(".row");
  choose(rows.find((row) => row.element === element));
  if (!isBack) return stayIfBeside(event);
  // The link itself is gone, since the source is drawn anew.
  event.preventDefault();
  element.focus();
});

byId("theme").hidden = false;
byId("theme").onclick = () => {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
};

// The page opens on the whole trace, and on the first suspect or else on the target.
const opening = rows.find((row) => row.element.matches(".suspect")) ?? data.target;
if (opening) source?.goTo(opening.file, opening.line);
