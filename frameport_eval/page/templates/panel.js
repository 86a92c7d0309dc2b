// One game's panel, with the same blocks as `explain`.
const SIDES = "Recipe is what the game's recipe has, and Rules is what the rules alone pick for it.";

function drawBlock([kind, first, second], game, chosen) {
  const styled = (n) => make("span", { className: data.shared[n][1] }, data.shared[n][0]);
  if (kind === "line") return [make("p", {}, styled(first))];
  if (kind === "heading") return [make("h3", {}, first)];
  const titles = data.shared[first];
  const ofDecisions = titles[0] === "Decision";
  const rows = second.map((n) => {
    const cells = data.shared[n];
    const name = data.shared[cells[0]][0];
    const drawn = row(titles, [code(name), ...cells.slice(1).map(styled)]);
    if (ofDecisions && name === chosen) drawn.className = "chosen";
    if (ofDecisions && game.uncounted.has(name)) {
      drawn.querySelector(".good")?.after(make("small", { className: "remark" }, `uncounted: ${game.uncounted.get(name)}`));
    }
    return drawn;
  });
  const table = make("table", { className: "cards" }, head(titles), make("tbody", {}, ...rows));
  return ofDecisions ? [make("p", { className: "remark quiet" }, SIDES), table] : [table];
}

function holdoutNotice() {
  const onclick = () => {
    replaceView({ holdout: "1" });
    $("detail-body").focus();
  };
  const button = make("button", { type: "button", onclick }, "Show holdout games");
  return make("p", {}, "This game is in the holdout, which is not for tuning. ", button);
}

let lastOpened = "";
function drawGame(name, decision, split) {
  if (!name) return $("detail").close();
  lastOpened = name;
  const game = gamesByPackage.get(name);
  const [[, title, id], ...blocks] = game?.blocks ?? [[null, "No such game", name]];
  $("detail-title").replaceChildren(make("span", {}, title), " ", code(`(${id})`));
  $("copy-link").dataset.copy = new URL(gameAddress(name), location.href).href;
  const isHidden = game?.split === "holdout" && split === "dev";
  if (isHidden) $("detail-body").replaceChildren(holdoutNotice());
  else $("detail-body").replaceChildren(...blocks.flatMap((block) => drawBlock(block, game, decision)));
  if (!$("detail").open) {
    $("detail").showModal();
    $("close").focus();
  }
  $("detail-body").scrollTop = 0;
  $("detail").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

// The browser gives the focus back to the link that opened the panel, but there may be none, or no longer.
function recoverFocus() {
  if (document.activeElement !== document.body && !$("detail").contains(document.activeElement)) return;
  const link = [...$("grid").querySelectorAll(".game")].find((one) => one.hash === gameAddress(lastOpened));
  (link ?? $("game-filter")).focus();
}

// Closing undoes the opening, and so leaves no entry from which Back would open the game again.
$("detail").onclose = () => {
  if ($("detail").open) return;
  const closed = { game: "", at: "" };
  if (view().has("game")) {
    if (history.state?.from === address(closed)) history.back();
    else replaceView(closed);
  }
  recoverFocus();
};
