// The parts of the page that are text and tables.

function placeOf(site) {
  const place = element("code", "", site.place);
  place.title = [site.function, site.file].filter(Boolean).join(" in ");
  return place;
}

// "0–3, 7", for sorted numbers.
function listRanks(numbers) {
  const runs = [];
  for (const number of numbers) {
    if (runs.at(-1)?.last === number - 1) runs.at(-1).last = number;
    else if (runs.at(-1)?.last !== number) runs.push({ first: number, last: number });
  }
  const listed = runs.slice(0, 8).map(({ first, last }) => (first === last ? first : `${first}–${last}`));
  return listed.join(", ") + (runs.length > listed.length ? `, … (${formatCount(numbers.length)} in all)` : "");
}

function showHeader(run) {
  document.title = `${run.command} – Weft MPI`;
  byId("command").textContent = run.command;
  byId("setting").textContent = `${counted(run.ranks.length, "rank")} · ${run.setting}`;
  byId("status").textContent = run.status === 0 ? "Finished" : `Failed with status ${run.status}`;
  for (const id of ["status", "trouble"]) byId(id).classList.toggle("failed", run.status !== 0);
}

function showTrouble(run) {
  const bySite = new Map();
  for (const rank of run.ranks) {
    for (const { site, begin } of rank.open) {
      if (!bySite.has(site)) bySite.set(site, { site: run.sites[site], ranks: [], begin });
      const row = bySite.get(site);
      row.ranks.push(rank.number);
      row.begin = Math.min(row.begin, begin);
    }
  }
  byId("words").textContent = run.words.map((words) => `weft: ${words}`).join("\n");
  byId("trouble").hidden = run.words.length === 0 && bySite.size === 0;
  if (bySite.size === 0) return;
  const columns = [
    ["Ranks", "", (row) => listRanks(row.ranks)],
    ["Call", "name", (row) => row.site.call],
    ["Source line", "", (row) => placeOf(row.site)],
    ["First began at", "number", (row) => formatTime(row.begin)],
  ];
  byId("unreturned").append(element("h2", "", "Calls that never returned"), table(columns, [...bySite.values()], 10));
}

function showNotes(run) {
  const notes = [...run.notes];
  const absent = run.ranks.filter((rank) => !rank.started).map((rank) => rank.number);
  if (absent.length === run.ranks.length) notes.push("no rank started MPI, so nothing was recorded");
  else if (absent.length > 0) notes.push(`these ranks never started MPI: ${listRanks(absent)}`);
  if (run.sites.some((site) => site.place && !site.file)) notes.push("some calls have no source line: compile with -g");
  for (const note of notes) byId("notes").append(element("p", "note", `${note[0].toUpperCase()}${note.slice(1)}.`));
}

function showFigures(run) {
  const split = splitOf(run.ranks);
  const add = (figure, meaning, kind = "") => {
    const label = element("span", `quiet ${kind}`, meaning);
    byId("figures").append(element("div", "figure", element("b", "", figure), label));
  };
  add(formatTime(run.duration), run.links ? "simulated time" : "real time");
  for (const part of activities) add(formatShare(split[part], wholeOf(split)), part, `key ${part}`);
  add(formatCount(sum(run.sites, (site) => site.calls)), "calls");
  const { messages, bytes } = run.traffic.cells;
  add(formatBytes(sum(bytes, Number)), `in ${counted(sum(messages, Number), "message")}`);
}

function showSplit(run) {
  const each = powerOfTwoFrom(run.ranks.length / 32);
  const rowsOf = (size) =>
    Array.from({ length: Math.ceil(run.ranks.length / size) }, (_, index) => {
      const ranks = run.ranks.slice(index * size, (index + 1) * size);
      return { name: listRanks(ranks.map((rank) => rank.number)), count: ranks.length, split: splitOf(ranks) };
    });
  const columns = (title) => [
    [title, "name", (row) => row.name],
    ["", "chart", (row) => stack(row.split, row.count * run.duration)],
    ...activities.map((part) => [part, "number", (row) => formatShare(row.split[part], wholeOf(row.split))]),
  ];
  const holder = byId("split");
  holder.classList.toggle("dense", run.ranks.length > 12);
  const groups = table(columns(each > 1 ? "Ranks" : "Rank"), rowsOf(each));
  if (each === 1) return holder.append(groups);

  const order = element("select", "", element("option", "", `${each} ranks to a row`));
  for (const part of activities) order.append(element("option", "", `Ranks by most ${part}`));
  order.ariaLabel = "Rows";
  order.onchange = () => {
    const part = activities[order.selectedIndex - 1];
    const ranked = () => rowsOf(1).sort((a, b) => b.split[part] - a.split[part]);
    holder.replaceChildren(part ? table(columns("Rank"), ranked(), 30) : groups);
  };
  holder.previousElementSibling.append(element("span", "gap"), order);
  holder.append(groups);
}

function showCalls(run) {
  const sites = run.sites.filter((site) => site.ranks > 0).sort((a, b) => b.inside - a.inside);
  const whole = wholeOf(splitOf(run.ranks));
  const parts = (site) => ({ communicating: site.inside - site.waited, waiting: site.waited });
  const columns = [
    ["Call", "name", (site) => site.call],
    ["Source line", "", placeOf],
    ["", "chart", (site) => stack(parts(site), sites[0].inside)],
    ["Time", "number", (site) => formatTime(site.inside)],
    ["Of all time", "number", (site) => formatShare(site.inside, whole)],
    ["Waiting", "number", (site) => formatShare(site.waited, site.inside)],
    ["Calls", "number", (site) => formatCount(site.calls)],
    ["Sent", "number", (site) => (site.bytes > 0 ? formatBytes(site.bytes) : "")],
    ["Most on one rank", "number", (site) => `${formatTime(site.most)} on rank ${site.mostAt}`],
  ];
  byId("calls").append(table(columns, sites, 10));
}

function showPath(run) {
  const { steps, shares, lastComputing } = run.path;
  const kinds = [
    ["computing", "computing", "computing before"],
    ["inside", "communicating", "inside"],
    ["inFlight", "waiting", "messages to"],
  ];
  const rows = shares.flatMap((share, index) =>
    kinds.map(([field, kind, words]) => {
      const site = run.sites[index];
      return { kind, time: share[field], what: element("span", "", `${words} ${site.call} `, placeOf(site)) };
    }),
  );
  rows.push({ kind: "computing", time: lastComputing, what: "computing after the last call" });
  const whole = sum(rows, (row) => row.time);
  const parts = {};
  for (const row of rows) parts[row.kind] = (parts[row.kind] ?? 0) + row.time;
  const names = { computing: "computing", communicating: "in MPI", waiting: "messages on their way" };
  const keys = activities.map((kind) =>
    element("span", `key ${kind}`, `${formatShare(parts[kind], whole)} ${names[kind]}`),
  );

  const byRank = new Map();
  steps.rank.forEach((rank, at) => byRank.set(rank, (byRank.get(rank) ?? 0) + steps.end[at] - steps.begin[at]));
  const [busiest, longest] = [...byRank].sort((a, b) => b[1] - a[1])[0];
  const reach = run.sketchedFrom === null ? "" : ", up to the limit on events,";
  const isLate = steps.begin[0] > whole / 20;
  const start = isLate ? ` It begins at ${formatTime(steps.begin[0])}, when rank ${steps.rank[0]} started MPI.` : "";
  const story =
    `The path${reach} is ${formatTime(whole)} long and passes through ${counted(byRank.size, "rank")}. ` +
    `Rank ${busiest} has the largest part: ${formatShare(longest, whole)}.${start}`;

  const ranked = rows.filter((row) => row.time > 0).sort((a, b) => b.time - a.time);
  const columns = [
    ["Spent on", "", (row) => row.what],
    ["", "chart", (row) => stack({ [row.kind]: row.time }, ranked[0].time)],
    ["Time", "number", (row) => formatTime(row.time)],
    ["Share", "number", (row) => formatShare(row.time, whole)],
  ];
  const summary = [stack(parts, whole), element("div", "bar", ...keys), element("p", "quiet", story)];
  byId("path").append(...summary, table(columns, ranked, 8));
}

function showLinks(run) {
  byId("links-card").hidden = !run.links;
  if (!run.links) return;
  const { names, busy } = run.links;
  if (busy.length === 0) return byId("links").append(element("p", "quiet", "No link was used."));
  const share = (index) => formatShare(Math.min(busy[index], run.duration), run.duration);
  const story =
    `${counted(busy.length, "link")} carried packets, drawn from the busiest down. ` +
    `The median was busy for ${share(busy.length >> 1)}.`;
  const curve = element("canvas", "");
  const columns = [
    ["Link", "", (index) => names[index]],
    ["", "chart", (index) => stack({ heavy: busy[index] }, busy[0])],
    ["Busy for", "number", (index) => formatTime(busy[index])],
    ["Share", "number", share],
  ];
  byId("links").append(curve, element("p", "quiet", story), table(columns, [...names.keys()], 8));
  const linkAt = (x) => clamp(Math.floor((x / curve.clientWidth) * busy.length), 0, busy.length - 1);
  addTip(curve, ({ x }) => [names[linkAt(x)] ?? `The ${formatCount(linkAt(x) + 1)}th busiest`, share(linkAt(x))]);
  keepDrawn(() => {
    const [height, width] = [48, curve.clientWidth];
    const pen = penFor(curve, height);
    pen.fillStyle = colour("computing");
    for (let x = 0; x < width; x++) {
      const isEdge = busy.length < width / 6 && linkAt(x) !== linkAt(x + 1);
      if (!isEdge) pen.fillRect(x, height, 1, -Math.max(1, (height * busy[linkAt(x)]) / busy[0]));
    }
  });
}
