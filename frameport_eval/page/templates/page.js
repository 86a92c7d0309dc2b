// Drawing the view that the address holds.
// A part is drawn again only when its own arguments change, so the rest keeps its focus and its scroll position.
const drawn = new Map();
function draw() {
  const now = view(), text = (name) => now.get(name) ?? "", split = shownSplit();
  $("game-filter").value = text("games");
  $("fit-filter").value = text("fit");
  $("holdout").checked = split !== "dev";
  for (const [part, ...given] of [
    [drawGrid, text("games"), text("patch"), text("rows"), split],
    [drawCandidates, text("fit")],
    [drawGame, text("game"), text("at"), split],
  ]) {
    if (drawn.get(part) !== JSON.stringify(given)) part(...given);
    drawn.set(part, JSON.stringify(given));
  }
}

function showSection(id) {
  $(id).focus({ preventScroll: true });
  $(id).scrollIntoView();
}

// A link lands on what it narrows. After Back or a reload, the browser restores the reader's own position.
function arrive() {
  draw();
  if (history.state) return;
  history.replaceState({}, "");
  const now = view();
  if (now.get("patch") || now.get("games")) {
    showSection("games");
    $("game-controls").scrollIntoView();
  } else if (now.get("fit")) {
    showSection("fit");
  }
}

for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault(); // or the section's name would replace the view in the address
    showSection(link.hash.slice(1));
  };
}
window.onpopstate = window.onpageshow = arrive;
arrive();

// Paper gets copies of its own, so that printing leaves the screen as it was.
// matchMedia("print") is no use here: Chromium reports a change to false in the middle of a print.
window.onbeforeprint = () => {
  drawPrintedGrid();
  drawCandidates(view().get("fit") ?? "", true);
};
window.onafterprint = () => {
  for (const id of ["printed-grid", "printed-candidates"]) $(id).replaceChildren();
};
