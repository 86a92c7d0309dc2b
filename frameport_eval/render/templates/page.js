"use strict";
// Users' text only ever becomes a text node, so none of it can be markup.
const data = JSON.parse(document.getElementById("data").textContent);
const WORST_FIRST = ["wrong", "missed", "newer", "inherited", "right"];
const GAMES_AT_ONCE = 60, CANDIDATES_AT_ONCE = 25, OTHERS_AT_ONCE = 30;
const $ = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
for (const game of data.games) game.outcomes = new Map(game.outcomes.map((n) => data.shared[n]));
const scored = data.games.filter((game) => !game.unscored);

// The address holds the whole view, and the page is always drawn from it. So links, Back and a reload all work.
const view = () => new URLSearchParams(location.hash.slice(1));
const showsHoldout = () => (view().get("holdout") ?? (data.holdout ? "1" : "0")) === "1";
function address(changes) {
  const next = view();
  for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
  return `#${next}`;
}
function go(changes, how = "replaceState") {
  history[how](null, "", address(changes));
  draw();
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const code = (text) => make("code", {}, text);
const head = (titles) => make("thead", {}, make("tr", {}, ...titles.map((title) => make("th", { scope: "col" }, ...[title].flat()))));
// On a narrow screen each row becomes a card, and each cell shows its column's title.
function row(titles, cells, properties = {}) {
  const filled = cells.map((cell) => make("td", {}, Array.isArray(cell) ? make("div", {}, ...cell) : cell));
  filled.forEach((cell, index) => (cell.dataset.title = titles[index]));
  return make("tr", properties, ...filled);
}
function gameLink(game, properties, decision, ...children) {
  const link = make("a", { href: `#${new URLSearchParams({ game: game.package })}`, ...properties }, ...children);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ game: game.package, at: decision }, "pushState");
  };
  return link;
}
const matches = (filter, texts) => texts.join("\n").toLowerCase().includes(filter.trim().toLowerCase());

function tally(shown, all, noun, holdout) {
  const hidden = holdout ? 0 : all.filter((item) => item.holdout).length;
  return `${number(shown)} of ${number(all.length)} ${noun}${hidden ? `; ${number(hidden)} in the holdout hidden` : ""}`;
}

function drawBlock([kind, first, second], chosen) {
  const styled = (n) => make("span", { className: data.shared[n][1] }, data.shared[n][0]);
  if (kind === "line") return make("p", {}, styled(first));
  if (kind === "heading") return make("h3", {}, first);
  const titles = data.shared[first];
  const rows = second.map((n) => {
    const cells = data.shared[n], name = data.shared[cells[0]][0];
    return row(titles, [code(name), ...cells.slice(1).map(styled)], { className: name === chosen && titles[0] === "Decision" ? "chosen" : "" });
  });
  return make("table", { className: "cards" }, head(titles), make("tbody", {}, ...rows));
}

function drawGame(name, decision, holdout) {
  const game = data.games.find((one) => one.package === name);
  if (!name) return $("detail").close();
  const [[, title, id], ...blocks] = game?.blocks ?? [[null, "No such game", name]];
  $("detail-title").replaceChildren(make("span", {}, title), " ", code(`(${id})`));
  const ask = make("button", { type: "button", onclick: () => go({ holdout: "1" }) }, "Show holdout games");
  const hidden = [make("p", {}, "This game is in the holdout, which is not for tuning. ", ask)];
  $("detail-body").replaceChildren(...(game?.holdout && !holdout ? hidden : blocks.map((block) => drawBlock(block, decision))));
  if (!$("detail").open) $("detail").showModal();
  $("detail").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

// The columns are ranked as in the terminal, over the whole split and not just the rows that are drawn.
function columns(games, holdout) {
  const ranked = new Map(data.ranked[holdout ? "all" : "dev"].map((one) => [one.decision, one]));
  const present = new Set(games.flatMap((game) => [...game.outcomes.keys()]));
  const others = [...present].filter((decision) => !ranked.has(decision)).sort();
  return [...[...ranked.values()].filter((one) => present.has(one.decision)), ...others.map((decision) => ({ decision }))];
}

function columnHead({ decision, missed = 0, wrong = 0, never_picked: never }, chosen) {
  const title = `${decision}: ${missed} missed, ${wrong} wrong${never ? "; the rules pick it for no game" : ""}`;
  const onclick = () => {
    go({ patch: decision === chosen ? "" : decision, rows: "" }, "pushState");
    [...$("grid").tHead.querySelectorAll("button")].find((button) => button.title === title)?.focus();
  };
  const faults = make("b", {}, missed + wrong ? `${missed + wrong}${never ? "*" : ""}` : "\u00a0");
  return make("button", { type: "button", className: "column", tabIndex: -1, title, ariaLabel: title, ariaPressed: decision === chosen, onclick }, code(decision), faults);
}

function drawGrid(filter, chosen, rows, holdout) {
  const named = (game) => matches(filter, [game.title, game.package]);
  const rank = (game) => WORST_FIRST.indexOf(game.outcomes.get(chosen));
  let found = scored.filter((game) => (holdout || !game.holdout) && (named(game) || matches(filter, [...game.outcomes.keys()])));
  const decisions = columns(found, holdout);
  if (chosen) found = found.filter((game) => game.outcomes.has(chosen)).sort((a, b) => rank(a) - rank(b));
  const games = found.slice(0, Number(rows) || GAMES_AT_ONCE);
  const body = games.map((game) => {
    const cells = decisions.map(({ decision }) => {
      const outcome = game.outcomes.get(decision), title = `${game.title}, ${decision}: ${outcome}`;
      const mark = outcome ? [gameLink(game, { className: `mark ${outcome}`, tabIndex: -1, ariaLabel: title, title }, decision)] : [];
      return make("td", { className: decision === chosen ? "chosen" : "" }, ...mark);
    });
    const name = gameLink(game, { className: "game", tabIndex: -1, title: game.title }, "", game.blocks[0][1]);
    if (game.holdout) name.prepend(make("small", {}, "holdout "));
    const which = game.title === game.blocks[0][1] ? [] : [make("small", { className: "which" }, game.package)];
    return make("tr", {}, make("th", { scope: "row" }, name, ...which), ...cells);
  });
  $("grid").replaceChildren(head(["Game", ...decisions.map((one) => columnHead(one, chosen))]), make("tbody", {}, ...body));
  $("grid").querySelector(".game")?.setAttribute("tabindex", "0");
  $("grid").parentNode.hidden = !games.length;
  $("game-count").textContent = tally(games.length, scored, "scored games", holdout);
  $("more-games").hidden = games.length === found.length;
  $("chosen-patch").hidden = !chosen;
  $("chosen-patch").textContent = `Only ${chosen}, disagreements first \u2715`;

  const why = (game) => (game.holdout && !holdout ? "it is hidden in the holdout" : game.unscored || (chosen && !game.outcomes.has(chosen) && `it has no decision ${chosen}`));
  const others = filter.trim() ? data.games.filter((game) => why(game) && named(game)) : [];
  const items = others.slice(0, OTHERS_AT_ONCE).map((game) => make("li", {}, gameLink(game, {}, "", game.title), ` is not in the grid: ${why(game)}.`));
  if (others.length > items.length) items.push(make("li", {}, `${number(others.length - items.length)} more: type more of the name.`));
  if (filter.trim() && !others.length && !found.length) items.push(make("li", {}, "No recipe, analysis or scored decision matches."));
  $("others").replaceChildren(...items);
}

// The grid is one tab stop. An arrow key goes to the next link or button that way.
$("grid").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const from = event.target.closest("td, th");
  if (!step || !from || event.altKey) return;
  event.preventDefault();
  for (let far = 1, cell; (cell = $("grid").rows[from.parentNode.rowIndex + far * step[0]]?.cells[from.cellIndex + far * step[1]]); far++) {
    if (cell.querySelector("a, button")) return cell.querySelector("a, button").focus();
  }
});
$("grid").addEventListener("focusin", (event) => {
  $("grid").querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  event.target.tabIndex = 0;
  // The browser counts a cell under the sticky header or the sticky names as visible.
  const frame = $("grid").parentNode, cell = event.target.closest("td, th");
  const corner = $("grid").rows[0].cells[0].getBoundingClientRect(), box = cell.getBoundingClientRect();
  if (cell.parentNode.rowIndex) frame.scrollTop -= Math.max(0, corner.bottom - box.top);
  if (cell.cellIndex) frame.scrollLeft -= Math.max(0, corner.right - box.left);
});

// Each candidate is one more item of a list, so any number of them can go into the same recipe.
function candidateRows(group, titles, candidates) {
  return candidates.flatMap((candidate, index) => {
    const place = [candidate.hasList ? "to the list " : "to a new list ", code(`${group.key}:`), " in ", code(candidate.file)];
    const edit = candidate.inherited ? "Inherited: needs no line" : [make("code", { className: "line" }, `- ${group.patch}`), make("div", { className: "quiet" }, ...place)];
    const name = [gameLink(candidate, {}, "", candidate.title), ...(candidate.unsupported ? [" ", make("span", { className: "badge" }, "unsupported")] : [])];
    const warnings = candidate.warnings.length ? candidate.warnings.map((n) => make("div", {}, data.shared[n])) : "none";
    const own = row(titles, [name, candidate.date, candidate.newer ? "yes" : "no", edit, warnings], { className: "candidate" });
    if (candidate.reason === candidates[index - 1]?.reason) return [own];
    return [make("tr", { className: "why" }, make("th", { colSpan: 5 }, data.shared[candidate.reason])), own];
  });
}

function drawCandidates(filter, newer, holdout) {
  const titles = ["Game", "Recipe date", "Newer", "Add", "Warnings"];
  let shown = 0;
  const groups = data.fit.flatMap((group) => {
    const found = group.rows.filter(
      (c) => (holdout || !c.holdout) && (c.newer || !newer) && matches(filter, [group.patch, c.title, c.package, data.shared[c.reason]]),
    );
    if (!found.length) return [];
    const open = filter.trim() !== "" || newer || shown === 0;
    shown += found.length;
    let limit = 0;
    const body = make("tbody", {}), more = make("button", { type: "button" }, "Show more");
    (more.onclick = () => {
      const first = limit;
      body.replaceChildren(...candidateRows(group, titles, found.slice(0, (limit += CANDIDATES_AT_ONCE))));
      if (first) body.querySelectorAll("a")[first].focus();
      more.hidden = limit >= found.length;
    })();
    const facts = [
      `${number(found.length)} ${found.length === 1 ? "recipe" : "recipes"}`,
      `introduced ${group.introduced}`,
      group.experimental && "experimental",
      found.every((candidate) => candidate.inherited) && "inherited",
    ];
    const summary = make("summary", {}, code(group.patch), " ", make("span", { className: "quiet" }, facts.filter(Boolean).join(", ")));
    return make("details", { open }, summary, make("table", { className: "cards" }, head(titles), body), more);
  });
  $("candidates").replaceChildren(...groups);
  $("fit-count").textContent = tally(shown, data.fit.flatMap((group) => group.rows), "candidates", holdout);
}

// A part is drawn again only when its own arguments change, so the rest keeps its focus and its scroll position.
const drawn = new Map();
function draw() {
  const now = view(), text = (name) => now.get(name) ?? "", holdout = showsHoldout();
  $("game-filter").value = text("games");
  $("fit-filter").value = text("fit");
  $("holdout").checked = holdout;
  $("newer").checked = now.has("newer");
  for (const [part, ...given] of [
    [drawGrid, text("games"), text("patch"), text("rows"), holdout],
    [drawCandidates, text("fit"), now.has("newer"), holdout],
    [drawGame, text("game"), text("at"), holdout],
  ]) {
    if (drawn.get(part) !== JSON.stringify(given)) part(...given);
    drawn.set(part, JSON.stringify(given));
  }
}

$("game-filter").oninput = (event) => go({ games: event.target.value, rows: "" });
$("fit-filter").oninput = (event) => go({ fit: event.target.value });
$("holdout").onchange = (event) => go({ holdout: event.target.checked ? "1" : "0" });
$("newer").onchange = (event) => go({ newer: event.target.checked ? "1" : "" });
$("chosen-patch").onclick = () => { go({ patch: "", rows: "" }, "pushState"); $("game-filter").focus(); };
$("detail").onclose = () => { if (view().has("game") && !$("detail").open) go({ game: "", at: "" }, "pushState"); };
$("more-games").onclick = () => {
  const first = $("grid").tBodies[0].rows.length;
  go({ rows: first + GAMES_AT_ONCE });
  $("grid").querySelectorAll(".game")[first].focus();
};
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault(); // or the section's name would replace the view in the address
    const section = $(link.hash.slice(1));
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  };
}
window.onpopstate = window.onpageshow = draw;
draw();
