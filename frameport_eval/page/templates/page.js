// Drawing the view that the address holds.
// A part is drawn again only when its own arguments change, so the rest keeps its focus and its scroll position.
const drawn = new Map();
function draw() {
  const now = view(), text = (name) => now.get(name) ?? "", holdout = showsHoldout();
  $("game-filter").value = text("games");
  $("fit-filter").value = text("fit");
  $("holdout").checked = holdout;
  for (const [part, ...given] of [
    [drawGrid, text("games"), text("patch"), text("rows"), holdout],
    [drawCandidates, text("fit")],
    [drawGame, text("game"), text("at"), holdout],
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
function setPrinting(printing) {
  if (printing) {
    drawPrintedGrid();
    drawCandidates(view().get("fit") ?? "", true);
  } else {
    for (const id of ["printed-grid", "printed-candidates"]) $(id).replaceChildren();
  }
}
window.onbeforeprint = () => setPrinting(true);
window.onafterprint = () => setPrinting(false);
matchMedia("print").onchange = (event) => setPrinting(event.matches);
