// Puts the page together.

function show(run) {
  showHeader(run);
  showTrouble(run);
  showNotes(run);
  byId("recorded").hidden = !run.ranks.some((rank) => rank.started);
  if (byId("recorded").hidden) return;
  showFigures(run);
  showSplit(run);
  showCalls(run);
  showPath(run);
  showLinks(run);
  new Timeline(run);
  new Matrix(run);
}

show(readRun(byId("data").textContent));
