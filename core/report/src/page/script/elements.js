// Helpers that make elements. Text goes in as text, never as markup.

/** An element of HTML, or of SVG if `tag` starts with `svg:`. An attribute that is a function is a handler. */
function make(tag, attributes = {}, ...children) {
  const element = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Adds a value to the list that a map has under a key. */
function addTo(map, key, value) {
  if (map.has(key)) map.get(key).push(value);
  else map.set(key, [value]);
}

/** A hierarchical name that may wrap after each dot and underscore, with its scope set apart. */
function pathOf(name) {
  const wrapping = (text) => text.split(/(?<=[._])/).flatMap((part) => [part, make("wbr")]);
  const end = name.lastIndexOf(".") + 1;
  return [make("span", { class: "path" }, ...wrapping(name.slice(0, end))), ...wrapping(name.slice(end))];
}

/** The elements of a long list's first items, and a button that gives way to the next ones. */
function paged(items, render, first = 0) {
  const end = first + 100;
  const elements = items.slice(first, end).map(render);
  if (end >= items.length) return elements;
  const more = make("button", { class: "more" }, `Show more of the other ${(items.length - end).toLocaleString("en")}`);
  more.onclick = () => {
    const next = paged(items, render, end);
    more.replaceWith(...next);
    (next[0].querySelector("summary") ?? next[0]).focus();
  };
  return [...elements, more];
}

/** Any text as one word for a POSIX shell. */
const shellWord = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** The hunt's folder as a word for a shell, if the page's address tells it. */
const FOLDER = (() => {
  if (location.protocol !== "file:") return null;
  try {
    return shellWord(decodeURIComponent(location.pathname.replace(/\/[^/]*$/, "")) || "/");
  } catch {
    return null;
  }
})();

// A fault in the script must not pass for a fact about the design.
addEventListener("error", (event) => {
  byId("trouble").hidden = false;
  byId("trouble").textContent = `The page's script has failed, so its values may be wrong. trace.vcd has them too. ${event.message}`;
});
