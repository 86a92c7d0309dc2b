// The grid of games by patch.
const WORST_FIRST = ["wrong", "missed", "newer", "inherited", "uncounted", "right"];
const GAMES_AT_ONCE = 60, OTHERS_AT_ONCE = 30, PRINTED_COLUMNS = 18;
const scored = data.games.filter((game) => !game.unscored);
const gridFrame = $("grid").parentNode;
const isInSight = (game, split) => split === "all" || !game.split || game.split === split;
const hiddenSplit = (split) => (split === "dev" ? "the holdout" : "dev");

// The columns are ranked and counted as in the terminal: over the whole split, and not just the rows that are drawn.
// The terminal leaves out whether a game is unsupported, since that is no decision, so it is counted here.
function columns(games, split) {
  const present = new Set(games.flatMap((game) => [...game.outcomes.keys()]));
  const ranked = data.ranked[split].filter((one) => present.has(one.decision));
  for (const one of ranked) present.delete(one.decision);
  const counted = scored.filter((game) => isInSight(game, split));
  const others = [...present].sort().map((decision) => {
    const having = (outcome) =>
      counted.filter((game) => game.outcomes.get(decision) === outcome).length;
    return { decision, missed: having("missed"), wrong: having("wrong") };
  });
  return [...ranked, ...others.sort((a, b) => b.missed + b.wrong - a.missed - a.wrong)];
}

// A column's name, which wraps after its punctuation where it can, and its number of disagreements.
function columnLabel({ decision, missed, wrong, never_picked: never }) {
  const words = decision.match(/[^.:_]*[.:_]|[^.:_]+/g);
  const pieces = words.flatMap((piece) => [piece, make("wbr", {})]);
  const star = never ? "*" : "";
  const faults = missed + wrong ? `${missed + wrong}${star}` : "\u00a0";
  return [make("code", {}, ...pieces), make("b", {}, faults)];
}

function columnButton(column, chosen) {
  const { decision, missed, wrong, never_picked: never, required_by: parents = [] } = column;
  let title = `${decision}: ${missed} missed, ${wrong} wrong`;
  if (never) title += "; the rules pick it for no game";
  if (parents.length) title += `; pulled in by ${parents.join(", ")}`;
  const onclick = () => {
    pushView({ patch: decision === chosen ? "" : decision, rows: "" });
    [...$("grid").tHead.querySelectorAll("button")].find((button) => button.title === title)?.focus();
    if (gridFrame.getBoundingClientRect().top < 0) $("game-controls").scrollIntoView();
  };
  const properties = { type: "button", className: "column", tabIndex: -1, title, ariaLabel: title, ariaPressed: decision === chosen, onclick };
  return make("button", properties, ...columnLabel(column));
}

function gridRow(game, decisions, chosen) {
  const cells = decisions.map(({ decision }) => {
    const cell = make("td", { className: decision === chosen ? "chosen" : "" });
    const outcome = game.outcomes.get(decision);
    if (!outcome) return cell;
    let title = `${game.title}, ${decision}: ${outcome}`;
    if (outcome === "uncounted") title += ` (right, but ${game.uncounted.get(decision)})`;
    cell.append(gameLink(game, { className: `mark ${outcome}`, tabIndex: -1, ariaLabel: title, title }, decision));
    return cell;
  });
  const name = gameLink(game, { className: "game", tabIndex: -1, title: game.title }, "", game.blocks[0][1]);
  if (game.split === "holdout") name.prepend(make("small", {}, "holdout "));
  const which = game.title === game.blocks[0][1] ? [] : [make("small", { className: "which" }, game.package)];
  return make("tr", {}, make("th", { scope: "row" }, name, ...which), ...cells);
}

function gridParts(games, decisions, chosen, columnHead) {
  const body = make("tbody", {}, ...games.map((game) => gridRow(game, decisions, chosen)));
  return [head(["Game", ...decisions.map((one) => columnHead(one, chosen))]), body];
}

// The games that the filter and the chosen patch leave, best match first, and how many are hidden.
function findGames(filter, chosen, split) {
  const terms = searchTerms(filter);
  const level = new Map(scored.map((game) => [game, matchLevel(terms, game, [...game.outcomes.keys()])]));
  const filtered = scored.filter((game) => level.get(game) !== NO_MATCH);
  const matching = filtered.filter((game) => !chosen || game.outcomes.has(chosen));
  const visible = (game) => isInSight(game, split);
  const rank = (game) => WORST_FIRST.indexOf(game.outcomes.get(chosen));
  const games = matching.filter(visible).sort((a, b) => level.get(a) - level.get(b) || rank(a) - rank(b));
  return {
    split,
    games,
    decisions: columns(filtered.filter(visible), split),
    total: scored.filter(visible).length,
    hidden: matching.length - games.length,
    byPatch: games.filter((game) => level.get(game) === OTHER_TEXT).length,
  };
}

function gameCount({ split, games, total, hidden, byPatch }, narrowed, shown) {
  let text = count(total, "scored game");
  if (narrowed) text = `${number(games.length)} of ${text} ${games.length === 1 ? "matches" : "match"}`;
  if (byPatch) text += byPatch < games.length ? `, the first ${number(games.length - byPatch)} by name and the rest by patch` : " by patch, not by name";
  if (shown < games.length) text += `; ${number(shown)} shown`;
  if (hidden) text += `; ${number(hidden)} more in ${hiddenSplit(split)} hidden`;
  return text;
}

// Why what was asked for is not in the grid. A hidden game is counted, but never named.
function absences(filter, chosen, split, found) {
  const terms = searchTerms(filter);
  const level = (game) => matchLevel(terms, game);
  const named = terms.length ? data.games.filter((game) => level(game) !== NO_MATCH) : [];
  const visible = named.filter((game) => isInSight(game, split));
  visible.sort((a, b) => level(a) - level(b));
  const others = visible.filter((game) => game.unscored || (chosen && !game.outcomes.has(chosen)));
  const why = (game) => game.unscored || `it has no decision ${chosen}`;
  const items = others.slice(0, OTHERS_AT_ONCE).map((game) => [gameLink(game, {}, "", game.title), ` is not in the grid: ${why(game)}.`]);
  if (others.length > items.length) items.push([`${number(others.length - items.length)} more: type more of the name.`]);
  const hidden = found.games.length ? named.length - visible.length : Math.max(named.length - visible.length, found.hidden);
  if (hidden) items.push([`${count(hidden, "game matches, but it is", "games match, but they are")} hidden in ${hiddenSplit(split)}.`]);
  if (chosen && !scored.some((game) => game.outcomes.has(chosen))) {
    const exists = data.patches.includes(chosen.replace(/^(remove|alt):/, ""));
    items.unshift([exists ? `No scored game has the decision ${chosen}.` : `There is no such patch or decision: ${chosen}.`]);
  }
  if (terms.length && !items.length && !found.games.length) items.push(["No recipe, analysis or scored decision matches."]);
  return items.map((parts) => make("li", {}, ...parts));
}

// Another set of games starts at its top left, where the disagreements are, or else at the chosen patch.
function resetGridScroll() {
  gridFrame.scrollTo(0, 0);
  const column = $("grid").querySelector(".column[aria-pressed=true]")?.parentNode.getBoundingClientRect();
  const frame = gridFrame.getBoundingClientRect();
  if (!column || column.right <= frame.left + gridFrame.clientWidth) return;
  const namesEnd = $("grid").rows[0].cells[0].getBoundingClientRect().right;
  gridFrame.scrollLeft = (column.left + column.right) / 2 - (namesEnd + frame.right) / 2;
}

let drawnSelection = "";
function drawGrid(filter, chosen, rows, split) {
  const found = findGames(filter, chosen, split);
  const games = found.games.slice(0, Number(rows) > 0 ? Number(rows) : GAMES_AT_ONCE);
  $("grid").replaceChildren(...gridParts(games, found.decisions, chosen, columnButton));
  $("grid").querySelector(".game")?.setAttribute("tabindex", "0");
  gridFrame.hidden = !games.length;
  $("game-count").textContent = gameCount(found, filter.trim() || chosen, games.length);
  $("more-games").hidden = games.length === found.games.length;
  $("chosen-patch").hidden = !chosen;
  $("chosen-patch").textContent = `Only ${chosen}, disagreements first \u2715`;
  $("counts-note").hidden = !games.length || !(filter.trim() || chosen);
  $("others").replaceChildren(...absences(filter, chosen, split, found));
  const selection = JSON.stringify([filter, chosen, split]);
  if (selection !== drawnSelection) resetGridScroll();
  drawnSelection = selection;
}

// Paper does not scroll. It gets every matching game, in as many tables as the columns need.
function drawPrintedGrid() {
  const chosen = view().get("patch") ?? "";
  const found = findGames(view().get("games") ?? "", chosen, shownSplit());
  const plainHead = (column) => make("div", { className: "column" }, ...columnLabel(column));
  const tables = [];
  for (let first = 0; first === 0 || first < found.decisions.length; first += PRINTED_COLUMNS) {
    const decisions = found.decisions.slice(first, first + PRINTED_COLUMNS);
    const games = found.games.filter((game) => first === 0 || decisions.some((one) => game.outcomes.has(one.decision)));
    const parts = gridParts(games, decisions, chosen, plainHead);
    if (games.length) tables.push(make("table", { className: "grid" }, ...parts));
  }
  const narrowed = view().get("games")?.trim() || chosen;
  $("printed-grid").replaceChildren(make("p", { className: "quiet" }, gameCount(found, narrowed, Infinity)), ...tables);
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
  const cell = event.target.closest("td, th");
  const corner = $("grid").rows[0].cells[0].getBoundingClientRect(), box = cell.getBoundingClientRect();
  if (cell.parentNode.rowIndex) gridFrame.scrollTop -= Math.max(0, corner.bottom - box.top);
  if (cell.cellIndex) gridFrame.scrollLeft -= Math.max(0, corner.right - box.left);
});

$("game-filter").oninput = (event) => replaceView({ games: event.target.value, rows: "" });
$("holdout").onchange = (event) => replaceView({ holdout: event.target.checked ? "1" : "0" });
$("chosen-patch").onclick = () => {
  pushView({ patch: "", rows: "" });
  $("game-filter").focus();
};
$("more-games").onclick = () => {
  const first = $("grid").tBodies[0].rows.length;
  replaceView({ rows: first + GAMES_AT_ONCE });
  $("grid").querySelectorAll(".game")[first].focus();
};
