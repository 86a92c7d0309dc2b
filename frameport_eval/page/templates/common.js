// The data, the address and the elements that every part uses.
// Users' text only ever becomes a text node, so none of it can be markup.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
for (const game of data.games) {
  game.outcomes = new Map(game.outcomes.map((n) => data.shared[n]));
  game.uncounted = new Map(game.uncounted.map((n) => data.shared[n]));
  for (const decision of game.uncounted.keys()) game.outcomes.set(decision, "uncounted");
}
const gamesByPackage = new Map(data.games.map((game) => [game.package, game]));

const number = (n) => n.toLocaleString("en");
const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

// The address holds the whole view, and the page is always drawn from it. So links, Back and a reload all work.
const view = () => new URLSearchParams(location.hash.slice(1));
// The split that the grid shows, counts and ranks. A page of the holdout shows that alone.
function shownSplit() {
  const holdout = view().get("holdout");
  if (holdout === null) return data.split;
  if (holdout !== "1") return "dev";
  return data.split === "holdout" ? "holdout" : "all";
}
function address(changes) {
  const next = view();
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  return `#${next}`;
}
// A history entry's state marks it as one that the page has shown, and holds the address that it was reached from.
function replaceView(changes) {
  history.replaceState(history.state, "", address(changes));
  draw();
}
function pushView(changes) {
  history.pushState({ from: address({}) }, "", address(changes));
  draw();
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const code = (text) => make("code", {}, text);
const head = (titles) => make("thead", {}, make("tr", {}, ...titles.map((title) => make("th", { scope: "col" }, title))));
// On a narrow screen each row becomes a card, and each cell shows its column's title.
function row(titles, cells, properties = {}) {
  const filled = cells.map((cell) => make("td", {}, Array.isArray(cell) ? make("div", {}, ...cell) : cell));
  filled.forEach((cell, index) => (cell.dataset.title = titles[index]));
  return make("tr", properties, ...filled);
}

const gameAddress = (name) => `#${new URLSearchParams({ game: name })}`;
function gameLink(game, properties, decision, ...children) {
  const link = make("a", { href: gameAddress(game.package), ...properties }, ...children);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    pushView({ game: game.package, at: decision });
  };
  return link;
}

function copyButton(text, ariaLabel) {
  const button = make("button", { type: "button", className: "copy", ariaLabel }, "Copy");
  button.dataset.copy = text;
  return button;
}
async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    return true;
  } catch {
    // A page that is served over plain HTTP has no navigator.clipboard.
    const field = make("textarea", { value: button.dataset.copy });
    button.after(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    button.focus();
    return copied;
  }
}
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button.copy");
  if (!button) return;
  button.dataset.label ??= button.textContent;
  button.textContent = (await copy(button)) ? "Copied" : "Could not copy";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});
