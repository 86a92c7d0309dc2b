"use strict";
// Users' text only ever becomes a text node, so none of it can be markup.
const data = JSON.parse(document.getElementById("data").textContent);
const introduced = new Map(data.introduced);
const WORST_FIRST = ["wrong", "missed", "newer", "inherited", "right"];
const GAMES_AT_ONCE = 60, CANDIDATES_AT_ONCE = 25;
const $ = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
let gamesShown = GAMES_AT_ONCE;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const code = (text) => make("code", {}, text);
const row = (cells, properties = {}) => make("tr", properties, ...cells.map((cell) => make("td", {}, ...[cell].flat())));
const head = (titles) => make("thead", {}, make("tr", {}, ...titles.map((title) => make("th", { scope: "col" }, title))));
const inView = (game) => $("holdout").checked || !game.holdout;
const matches = (input, texts) => texts.join("\n").toLowerCase().includes(input.value.trim().toLowerCase());

function tally(shown, all, noun) {
  const hidden = all.filter((item) => !inView(item)).length;
  return `${number(shown)} of ${number(all.length)} ${noun}${hidden ? `; ${number(hidden)} in the holdout hidden` : ""}`;
}

for (const game of data.games) {
  game.verdicts = game.verdicts
    .map(([patch, decision, outcome, want, got, reason]) => ({ patch, decision, outcome, want, got, reason }))
    .sort((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome));
}

function openGame(game, patch) {
  $("detail-title").textContent = game.title;
  const facts = [game.package, game.engine, game.holdout ? "holdout" : "dev", game.converted && "converted"];
  $("detail-facts").textContent = `${facts.filter(Boolean).join(", ")}. Recipe verified: ${game.verified}.`;
  const verdicts = [...game.verdicts].sort((a, b) => (b.patch === patch) - (a.patch === patch));
  const rows = verdicts.map((v) => {
    const outcome = [make("span", { className: `mark ${v.outcome}`, ariaHidden: "true" }), ` ${v.outcome}`];
    const cells = [code(v.decision), outcome, v.want, v.got, introduced.get(v.patch) ?? "-", data.texts[v.reason]];
    return row(cells, { className: v.patch === patch ? "chosen" : "" });
  });
  if (!rows.length) rows.push(make("tr", {}, make("td", { colSpan: 6 }, "The recipe and the rules both leave it with its defaults.")));
  $("detail-table").replaceChildren(head(["Decision", "Class", "Wanted", "Got", "Introduced", "Reason"]), make("tbody", {}, ...rows));
  $("detail").showModal();
}

function drawGrid() {
  const found = data.games.filter(
    (game) => inView(game) && matches($("game-filter"), [game.title, game.package, ...game.verdicts.map((v) => v.patch)]),
  );
  const games = found.slice(0, gamesShown);
  const faults = new Map();
  for (const { patch, outcome } of games.flatMap((game) => game.verdicts)) {
    faults.set(patch, (faults.get(patch) ?? 0) + (outcome === "wrong" || outcome === "missed"));
  }
  const patches = [...faults.keys()].sort((a, b) => faults.get(b) - faults.get(a) || (a < b ? -1 : 1));
  const rows = games.map((game) => {
    const button = (properties, patch, ...children) =>
      make("button", { type: "button", tabIndex: -1, onclick: () => openGame(game, patch), ...properties }, ...children);
    const cells = patches.map((patch) => {
      const worst = game.verdicts.find((v) => v.patch === patch);
      const label = worst && `${game.title}, ${patch}: ${worst.outcome}`;
      return make("td", {}, ...(worst ? [button({ className: `mark ${worst.outcome}`, ariaLabel: label, title: label }, patch)] : []));
    });
    const name = button({ className: "game", title: game.title }, null, game.title);
    if (game.holdout) name.prepend(make("small", {}, "holdout "));
    return make("tr", {}, make("th", { scope: "row" }, name), ...cells);
  });
  $("grid").replaceChildren(head(["Game", ...patches.map(code)]), make("tbody", {}, ...rows));
  $("grid").querySelector("button")?.setAttribute("tabindex", "0");
  $("game-count").textContent = tally(games.length, data.games, "games");
  $("more-games").hidden = games.length === found.length;
}

// The grid is one tab stop. An arrow key goes to the next button that way.
$("grid").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const from = event.target.closest("td, th");
  if (!step || !from) return;
  event.preventDefault();
  for (let far = 1, cell; (cell = $("grid").rows[from.parentNode.rowIndex + far * step[0]]?.cells[from.cellIndex + far * step[1]]); far++) {
    if (cell.querySelector("button")) return cell.querySelector("button").focus();
  }
});
$("grid").addEventListener("focusin", (event) => {
  $("grid").querySelector("[tabindex='0']").tabIndex = -1;
  event.target.tabIndex = 0;
});

// A reason is given once, above the candidates that share it.
function candidateRows(candidates) {
  return candidates.flatMap((candidate, index) => {
    const remark = !candidate.line ? "Inherited: needs no line" : candidate.line.includes(",") ? "in place of its list" : "";
    const line = [code(candidate.line), make("div", { className: "quiet" }, remark)];
    const warnings = candidate.warnings.map((warning) => make("div", {}, data.texts[warning]));
    const own = row([candidate.title, candidate.date, candidate.newer ? "yes" : "no", line, warnings], { className: "candidate" });
    if (candidate.reason === candidates[index - 1]?.reason) return [own];
    return [make("tr", { className: "why" }, make("th", { colSpan: 5 }, data.texts[candidate.reason])), own];
  });
}

function drawCandidates() {
  const filtering = $("fit-filter").value.trim() !== "" || $("newer").checked;
  let shown = 0;
  const groups = data.fit.flatMap((group) => {
    const found = group.rows.filter(
      (c) => inView(c) && (c.newer || !$("newer").checked) && matches($("fit-filter"), [group.patch, c.title, c.package, data.texts[c.reason]]),
    );
    if (!found.length) return [];
    const open = filtering || shown === 0;
    shown += found.length;
    let limit = 0;
    const body = make("tbody", {});
    const more = make("button", { type: "button" }, "Show more");
    (more.onclick = () => {
      body.replaceChildren(...candidateRows(found.slice(0, (limit += CANDIDATES_AT_ONCE))));
      more.hidden = limit >= found.length;
    })();
    const facts = [
      `${number(found.length)} ${found.length === 1 ? "recipe" : "recipes"}`,
      `introduced ${group.introduced}`,
      group.experimental && "experimental",
      found.every((candidate) => !candidate.line) && "inherited",
    ];
    const summary = make("summary", {}, code(group.patch), make("span", { className: "quiet" }, facts.filter(Boolean).join(", ")));
    const table = make("table", {}, head(["Game", "Entry date", "Newer", "Line for the recipe", "Warnings"]), body);
    return make("details", { open }, summary, make("div", { className: "scroll" }, table), more);
  });
  $("candidates").replaceChildren(...groups);
  $("fit-count").textContent = tally(shown, data.fit.flatMap((group) => group.rows), "candidates");
}

$("game-filter").oninput = () => { gamesShown = GAMES_AT_ONCE; drawGrid(); };
$("more-games").onclick = () => { gamesShown += GAMES_AT_ONCE; drawGrid(); };
$("fit-filter").oninput = $("newer").onchange = drawCandidates;
($("holdout").onchange = () => { drawGrid(); drawCandidates(); })();
