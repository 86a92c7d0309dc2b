// The candidates for the catalog, by patch. Those that need action come first.
// They show no scores, so those of every split are in sight.
const CANDIDATES_AT_ONCE = 25, NAMES_AT_ONCE = 5;
const CANDIDATE_TITLES = ["Game", "Recipe date", "Newer", "Add", "Warnings"];
const candidates = data.fit.flatMap((group) => group.rows.map((one) => ({ ...one, group, game: gamesByPackage.get(one.package) })));

function drawEdit([key, action, line, text], file) {
  const isNewList = text.trimStart().startsWith(`${key}:`);
  const list = isNewList ? ["as a new list"] : ["to the list ", code(`${key}:`)];
  const place = {
    append: ["as a new list, at the end of "],
    insert: [...list, `, below line ${line} of `],
    replace: [`in place of line ${line} of `],
  }[action];
  const button = copyButton(text, `Copy the line for ${key} in ${file}`);
  return make("div", { className: "edit" }, make("code", { className: "line" }, text), button, make("div", { className: "quiet" }, ...place, code(file)));
}

function whatToAdd(candidate) {
  const notes = [];
  if (candidate.edits.length && candidate.requires.length) notes.push(`It requires ${candidate.requires.join(", ")}.`);
  if (candidate.whyNoEdits) notes.push(`Edit ${candidate.file} by hand: ${candidate.whyNoEdits}.`);
  if (candidate.group.need === "unsupported") notes.push("The game is unsupported: needs no line");
  if (candidate.group.need === "anyway") notes.push(candidate.inherited ? "Inherited: needs no line" : "In its build already: needs no line");
  if (candidate.buildUnknown) notes.push(`Its build is unknown, since ${candidate.buildUnknown}.`);
  return [...candidate.edits.map((n) => drawEdit(data.shared[n], candidate.file)), ...notes.map((note) => make("div", {}, note))];
}

function candidateRows(found) {
  return found.flatMap((candidate, index) => {
    const name = [gameLink(candidate.game, {}, "", candidate.game.title)];
    if (candidate.unsupported) name.push(" ", make("span", { className: "badge" }, "unsupported"));
    const warnings = candidate.warnings.length ? candidate.warnings.map((n) => make("div", {}, data.shared[n])) : "none";
    const cells = [name, candidate.date, candidate.newer, whatToAdd(candidate), warnings];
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
  for (const [need, title] of Object.entries(data.needs)) {
    const groups = data.fit
      .filter((group) => group.need === need)
      .map((group) => [group, found.filter((candidate) => candidate.group === group)])
      .filter(([, own]) => own.length);
    if (!groups.length) continue;
    elements.push(make("h3", {}, title + suffix));
    if (data.advice[need]) elements.push(make("p", { className: "quiet" }, data.advice[need]));
    elements.push(...groups.map(([group, own], index) => drawGroup(group, own, paper || allOpen || (need === "action" && index === 0), paper)));
  }
  return elements;
}

function firstNames(names) {
  const rest = names.length - NAMES_AT_ONCE;
  return names.slice(0, NAMES_AT_ONCE).join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

// Why a filter matches no candidate.
function whyNoCandidate(terms) {
  if (!terms.length) return "None needed: the rules suggest nothing that a recipe lacks.";
  const hasBoth = (game) => game.analysed && game.hasRecipe;
  const named = data.games.filter((game) => matchLevel(terms, game) !== NO_MATCH);
  const titles = (test) => named.filter(test).map((game) => game.title);
  const sentences = [
    ["None needed: the rules suggest nothing more for", titles(hasBoth)],
    ["With no analysis, nothing is suggested for", titles((game) => !game.analysed)],
    ["There is no recipe to add to for", titles((game) => !game.hasRecipe)],
  ].filter(([, names]) => names.length).map(([start, names]) => `${start} ${firstNames(names)}.`);
  if (sentences.length) return sentences.join(" ");

  const patches = data.patches.filter((patch) => holdsAll(terms, [patch]));
  if (patches.length) {
    return `None needed: no analysed recipe is a candidate for ${firstNames(patches)}.`;
  }

  const patchesWith = (game) =>
    data.patches.filter((patch) => matchLevel(terms, game, [patch]) !== NO_MATCH);
  const games = data.games.filter((game) => patchesWith(game).length);
  if (!games.length) return "No such patch, game or reason.";
  const names = firstNames(games.map((game) => game.title));
  const ids = firstNames([...new Set(games.flatMap(patchesWith))]);
  if (games.every(hasBoth)) {
    return `No candidate: the rules do not suggest adding ${ids} to ${names}.`;
  }
  const why = "That takes both an analysis and a recipe.";
  return `No candidate: ${ids} is not offered for ${names}. ${why}`;
}

// What to say above the candidates that were found, if none of them needs action.
function whyNoAction(terms, found) {
  const needs = new Set(found.map((one) => one.group.need));
  if (!found.length) return whyNoCandidate(terms);
  if (needs.has("action")) return "";
  if (needs.has("older") || needs.has("undated")) {
    return "None is recommended: no patch that is lacking is known to be newer than its recipe.";
  }
  if (needs.has("unsupported")) {
    return "None needed: what matches is for unsupported games, or players get it anyway.";
  }
  return "None needed: players get what matches anyway.";
}

function candidateCount(found) {
  const having = (need) => found.filter((one) => one.group.need === need).length;
  const actions = `${count(having("action"), "candidate needs", "candidates need")} action`;
  const others = Object.entries(data.otherCounts)
    .filter(([need]) => having(need))
    .map(([need, words]) => `${number(having(need))} ${words}`);
  return others.length ? `${actions}. Besides: ${others.join(", ")}` : actions;
}

function drawCandidates(filter, paper = false) {
  const terms = searchTerms(filter);
  const texts = (one) => [one.group.patch, data.shared[one.reason], ...(one.edits.length ? one.requires : [])];
  const level = new Map(candidates.map((one) => [one, matchLevel(terms, one.game, texts(one))]));
  const found = candidates.filter((one) => level.get(one) !== NO_MATCH);
  found.sort((a, b) => level.get(a) - level.get(b));

  const byName = found.filter((one) => level.get(one) !== OTHER_TEXT);
  const byText = found.filter((one) => level.get(one) === OTHER_TEXT);
  const how = { allOpen: terms.length > 0, paper };
  const groups = [...drawGroups(byName, how), ...drawGroups(byText, how, ", matched by patch or reason")];
  $(paper ? "printed-candidates" : "candidates").replaceChildren(...groups);
  $("fit-count").textContent = candidateCount(found);
  $("fit-note").textContent = whyNoAction(terms, found);
}

$("fit-filter").oninput = (event) => replaceView({ fit: event.target.value });
