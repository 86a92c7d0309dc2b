// The candidates for the catalog, by patch. Those that need action come first.
const CANDIDATES_AT_ONCE = 25, NAMES_AT_ONCE = 5;
const CANDIDATE_TITLES = ["Game", "Recipe date", "Newer", "Add", "Warnings"];
const [ACTION, ANYWAY, UNSUPPORTED] = data.needs;
const candidates = data.fit.flatMap((group) => group.rows.map((one) => ({ ...one, group, game: gamesByPackage.get(one.package) })));

function drawEdit([key, action, line, text], file) {
  const isNewList = text.trimStart().startsWith(`${key}:`);
  const place = {
    append: ["as a new list, at the end of "],
    insert: [...(isNewList ? ["as a new list"] : ["to the list ", code(`${key}:`)]), `, below line ${line} of `],
    replace: [`in place of line ${line} of `],
  }[action];
  const button = copyButton(text, `Copy the line for ${key} in ${file}`);
  return make("div", { className: "edit" }, make("code", { className: "line" }, text), button, make("div", { className: "quiet" }, ...place, code(file)));
}

function whatToAdd(candidate) {
  const notes = [];
  if (candidate.edits.length && candidate.requires.length) notes.push(`It requires ${candidate.requires.join(", ")}.`);
  if (candidate.whyNoEdits) notes.push(`Edit ${candidate.file} by hand: ${candidate.whyNoEdits}.`);
  if (candidate.group.need === UNSUPPORTED) notes.push("The game is unsupported: needs no line");
  if (candidate.group.need === ANYWAY) notes.push(candidate.inherited ? "Inherited: needs no line" : "In its build already: needs no line");
  if (candidate.buildUnknown) notes.push(`Its build is unknown, since ${candidate.buildUnknown}.`);
  return [...candidate.edits.map((n) => drawEdit(data.shared[n], candidate.file)), ...notes.map((note) => make("div", {}, note))];
}

function candidateRows(found) {
  return found.flatMap((candidate, index) => {
    const name = [gameLink(candidate.game, {}, "", candidate.game.title)];
    if (candidate.unsupported) name.push(" ", make("span", { className: "badge" }, "unsupported"));
    const warnings = candidate.warnings.length ? candidate.warnings.map((n) => make("div", {}, data.shared[n])) : "none";
    const cells = [name, candidate.date, candidate.newer ? "yes" : "no", whatToAdd(candidate), warnings];
    const own = row(CANDIDATE_TITLES, cells, { className: "candidate" });
    if (candidate.reason === found[index - 1]?.reason) return [own];
    return [make("tr", { className: "why" }, make("th", { colSpan: 5 }, data.shared[candidate.reason])), own];
  });
}

function drawGroup(group, found, open, whole) {
  let shown = whole ? found.length : 0;
  const body = make("tbody", {});
  const more = make("button", { type: "button", className: "more" }, "Show more");
  function showMore() {
    shown += CANDIDATES_AT_ONCE;
    body.replaceChildren(...candidateRows(found.slice(0, shown)));
    more.hidden = shown >= found.length;
  }
  showMore();
  more.onclick = () => {
    showMore();
    body.querySelectorAll("a")[shown - CANDIDATES_AT_ONCE].focus();
  };
  const facts = [count(found.length, "recipe"), `introduced ${group.introduced}`];
  if (group.experimental) facts.push("experimental");
  if (found.every((candidate) => candidate.inherited)) facts.push("inherited");
  const summary = make("summary", {}, code(group.patch), " ", make("span", { className: "quiet" }, facts.join(", ")));
  return make("details", { open }, summary, make("table", { className: "cards" }, head(CANDIDATE_TITLES), body), more);
}

// Some candidates, under a heading for each need. On `paper` there is nothing to click, so all of them show.
function drawGroups(found, { allOpen, paper }, suffix = "") {
  const elements = [];
  for (const need of data.needs) {
    const groups = data.fit
      .filter((group) => group.need === need)
      .map((group) => [group, found.filter((candidate) => candidate.group === group)])
      .filter(([, own]) => own.length);
    if (groups.length) elements.push(make("h3", {}, need + suffix));
    elements.push(...groups.map(([group, own], index) => drawGroup(group, own, paper || allOpen || (need === ACTION && index === 0), paper)));
  }
  return elements;
}

function firstNames(names) {
  const rest = names.length - NAMES_AT_ONCE;
  return names.slice(0, NAMES_AT_ONCE).join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

// Why a filter matches no candidate that may be shown, or nothing if it names no game that may be, and no patch.
function whyNoCandidate(terms, holdout) {
  const visible = data.games.filter((game) => holdout || !game.holdout);
  const named = visible.filter((game) => matchLevel(terms, game) !== NO_MATCH);
  const titles = (test) => named.filter(test).map((game) => game.title);
  const sentences = [
    ["None needed: the rules suggest nothing more for", titles((game) => game.analysed && game.hasRecipe)],
    ["With no analysis, nothing is suggested for", titles((game) => !game.analysed)],
    ["There is no recipe to add to for", titles((game) => !game.hasRecipe)],
  ].filter(([, names]) => names.length).map(([start, names]) => `${start} ${firstNames(names)}.`);
  if (sentences.length) return sentences.join(" ");
  const patches = data.patches.filter((patch) => holdsAll(terms, [patch]));
  if (patches.length) return "";
  const pairs = visible.flatMap((game) => data.patches.filter((patch) => matchLevel(terms, game, [patch]) !== NO_MATCH).map((patch) => [game.title, patch]));
  const [games, ids] = [0, 1].map((side) => firstNames([...new Set(pairs.map((pair) => pair[side]))]));
  const unseen = pairs.some(([title]) => visible.some((game) => game.title === title && !(game.analysed && game.hasRecipe)));
  if (unseen) return `No candidate: ${ids} is not offered for ${games}. That takes both an analysis and a recipe.`;
  return pairs.length ? `No candidate: the rules do not suggest adding ${ids} to ${games}.` : "";
}

// What to say where a filter leaves no candidate in sight. A hidden match must not swallow the answer for another game.
function noneInSight(terms, holdout, hiddenCandidates) {
  const HIDDEN = "What matches is hidden in the holdout.";
  if (!terms.length) return hiddenCandidates ? HIDDEN : "None needed: the rules suggest nothing that a recipe lacks.";
  const why = whyNoCandidate(terms, holdout);
  if (why) return hiddenCandidates ? `${why} Another match is hidden in the holdout.` : why;
  if (hiddenCandidates) return HIDDEN;
  const patches = data.patches.filter((patch) => holdsAll(terms, [patch]));
  if (patches.length) return `None needed: no analysed recipe is a candidate for ${firstNames(patches)}.`;
  return whyNoCandidate(terms, true) ? HIDDEN : "No such patch, game or reason.";
}

function drawCandidates(filter, newer, holdout, paper = false) {
  const terms = searchTerms(filter);
  const texts = (one) => [one.group.patch, data.shared[one.reason], ...(one.edits.length ? one.requires : [])];
  const level = new Map(candidates.map((one) => [one, matchLevel(terms, one.game, texts(one))]));
  const matching = candidates.filter((one) => level.get(one) !== NO_MATCH);
  const visible = matching.filter((one) => holdout || !one.game.holdout);
  const found = visible.filter((one) => one.newer || !newer).sort((a, b) => level.get(a) - level.get(b));
  const hidden = matching.filter((one) => one.game.holdout && !holdout && (one.newer || !newer)).length;
  const [actions, anyway, unsupported] = data.needs.map((need) => found.filter((one) => one.group.need === need).length);

  const byName = found.filter((one) => level.get(one) !== OTHER_TEXT);
  const byText = found.filter((one) => level.get(one) === OTHER_TEXT);
  const how = { allOpen: terms.length > 0 || newer, paper };
  const groups = [...drawGroups(byName, how), ...drawGroups(byText, how, ", matched by patch or reason")];
  $(paper ? "printed-candidates" : "candidates").replaceChildren(...groups);

  let tally = `${count(actions, "candidate needs", "candidates need")} action`;
  if (anyway) tally += `; players get ${number(anyway)} more anyway`;
  if (unsupported) tally += `; ${count(unsupported, "more is", "more are")} for unsupported games`;
  if (hidden) tally += `; ${number(hidden)} more in the holdout hidden`;
  $("fit-count").textContent = tally;

  const needs = new Set(visible.map((one) => one.group.need));
  let note = "";
  if (!visible.length) note = noneInSight(terms, holdout, matching.length > 0);
  else if (needs.has(ACTION)) note = actions ? "" : 'Only older candidates need action: their patch is not newer than the recipe. Clear "Newer only" to see them.';
  else if (needs.has(UNSUPPORTED)) note = "None needed: what matches is for unsupported games, or players get it anyway.";
  else note = "None needed: players get what matches anyway.";
  $("fit-note").textContent = note;
}

$("fit-filter").oninput = (event) => replaceView({ fit: event.target.value });
$("newer").onchange = (event) => replaceView({ newer: event.target.checked ? "1" : "" });
