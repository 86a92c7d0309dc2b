// The candidates for the catalog, by patch. Those that need action come first.
const CANDIDATES_AT_ONCE = 25, NAMES_AT_ONCE = 5;
const CANDIDATE_TITLES = ["Game", "Recipe date", "Newer", "Add", "Warnings"];
const candidates = data.fit.flatMap((group) => group.rows.map((one) => ({ ...one, group, game: gamesByPackage.get(one.package) })));

function drawEdit([key, action, line, text], file) {
  const place = {
    append: ["as a new list, at the end of "],
    insert: ["to the list ", code(`${key}:`), `, below line ${line} of `],
    replace: [`in place of line ${line} of `],
  }[action];
  const button = copyButton(text, `Copy the line for ${key} in ${file}`);
  return make("div", { className: "edit" }, make("code", { className: "line" }, text), button, make("div", { className: "quiet" }, ...place, code(file)));
}

function whatToAdd(candidate) {
  const notes = [];
  if (candidate.edits.length && candidate.requires.length) notes.push(`It requires ${candidate.requires.join(", ")}.`);
  if (candidate.whyNoEdits) notes.push(`Edit ${candidate.file} by hand: ${candidate.whyNoEdits}.`);
  if (!candidate.group.needsAction) notes.push(candidate.inherited ? "Inherited: needs no line" : "In its build already: needs no line");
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

function drawGroup(group, found, open) {
  let shown = 0;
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

// Some candidates, under a heading for those that need action and another for the rest.
function drawGroups(found, allOpen, suffix = "") {
  const elements = [];
  for (const [needsAction, title] of [[true, "Needs action"], [false, "Players get it anyway"]]) {
    const groups = data.fit
      .filter((group) => group.needsAction === needsAction)
      .map((group) => [group, found.filter((candidate) => candidate.group === group)])
      .filter(([, own]) => own.length);
    if (groups.length) elements.push(make("h3", {}, title + suffix));
    elements.push(...groups.map(([group, own], index) => drawGroup(group, own, allOpen || (needsAction && index === 0))));
  }
  return elements;
}

function firstNames(names) {
  const rest = names.length - NAMES_AT_ONCE;
  return names.slice(0, NAMES_AT_ONCE).join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

// Why a filter that matches no candidate at all does not.
function whyNoCandidate(filter, holdout) {
  const terms = searchTerms(filter);
  if (!terms.length) return "None needed: the rules suggest nothing that a recipe lacks.";
  const named = data.games.filter((game) => matchLevel(terms, game) !== NO_MATCH);
  const visible = named.filter((game) => holdout || !game.holdout);
  const titles = (test) => visible.filter(test).map((game) => game.title);
  const sentences = [
    ["None needed: the rules suggest nothing more for", titles((game) => game.analysed && game.hasRecipe)],
    ["With no analysis, nothing is suggested for", titles((game) => !game.analysed)],
    ["There is no recipe to add to for", titles((game) => !game.hasRecipe)],
    ["None needed: no analysed recipe is a candidate for", data.patches.filter((patch) => holdsAll(terms, [patch]))],
  ].filter(([, names]) => names.length).map(([start, names]) => `${start} ${firstNames(names)}.`);
  if (sentences.length) return sentences.join(" ");
  return named.length ? "What matches is hidden in the holdout." : "No such patch, game or reason.";
}

function drawCandidates(filter, newer, holdout) {
  const terms = searchTerms(filter);
  const level = new Map(candidates.map((one) => [one, matchLevel(terms, one.game, [one.group.patch, data.shared[one.reason]])]));
  const matching = candidates.filter((one) => level.get(one) !== NO_MATCH);
  const visible = matching.filter((one) => holdout || !one.game.holdout);
  const found = visible.filter((one) => one.newer || !newer).sort((a, b) => level.get(a) - level.get(b));
  const hidden = matching.filter((one) => one.game.holdout && !holdout && (one.newer || !newer)).length;
  const actions = found.filter((one) => one.group.needsAction).length;

  const byName = found.filter((one) => level.get(one) !== OTHER_TEXT);
  const byText = found.filter((one) => level.get(one) === OTHER_TEXT);
  const allOpen = terms.length > 0 || newer;
  const suffix = byName.length ? ", matched by patch or reason" : "";
  $("candidates").replaceChildren(...drawGroups(byName, allOpen), ...drawGroups(byText, allOpen, suffix));

  let tally = `${count(actions, "candidate needs", "candidates need")} action`;
  if (found.length > actions) tally += `; players get ${number(found.length - actions)} more anyway`;
  if (hidden) tally += `; ${number(hidden)} more in the holdout hidden`;
  $("fit-count").textContent = tally;

  let note = "";
  if (!matching.length) note = whyNoCandidate(filter, holdout);
  else if (!visible.length) note = "What matches is hidden in the holdout.";
  else if (!visible.some((one) => one.group.needsAction)) note = "None needed: players get what matches anyway.";
  else if (!actions) note = 'Only older candidates need action: their patch is not newer than the recipe. Clear "Newer only" to see them.';
  $("fit-note").textContent = note;
}

$("fit-filter").oninput = (event) => replaceView({ fit: event.target.value });
$("newer").onchange = (event) => replaceView({ newer: event.target.checked ? "1" : "" });
