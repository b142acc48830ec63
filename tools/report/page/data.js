// Reads what page.cpp has written: a line about the run, then one for each rank. All times become seconds.

// Turns a flat list of records into an array for each of their fields.
function columnsOf(numbers, names) {
  const columns = {};
  names.forEach((name, field) => {
    const column = (columns[name] = new Float64Array(numbers.length / names.length));
    for (let index = 0; index < column.length; index++) column[index] = numbers[index * names.length + field];
  });
  return columns;
}

// Each `begin` counts from the `end` before it, and each `end` from its `begin`.
function addUp({ begin, end }, tick) {
  for (let index = 0, reached = 0; index < begin.length; index++) {
    begin[index] = (reached += begin[index]) * tick;
    end[index] = (reached += end[index]) * tick;
  }
}

function readSpans(numbers, tick) {
  const spans = columnsOf(numbers, ["begin", "end", "outside", "waited", "lead", "calls", "site"]);
  addUp(spans, tick);
  for (let index = 0; index < spans.begin.length; index++) {
    spans.outside[index] *= tick;
    spans.waited[index] *= tick;
    spans.lead[index] /= 100;
  }
  return spans;
}

// The arrival of a message that was never received is NaN. The tag of a collective's is negative.
function readSends(numbers, tick, from) {
  const sends = columnsOf(numbers, ["time", "arrival", "to", "bytes", "tag"]);
  for (let index = 0, reached = 0; index < sends.time.length; index++) {
    sends.time[index] = (reached += sends.time[index]) * tick;
    sends.arrival[index] = sends.arrival[index] < 0 ? NaN : (reached + sends.arrival[index]) * tick;
    sends.to[index] += from;
  }
  return sends;
}

function readRun(text) {
  const [head, ...lines] = text.split("\n");
  const run = JSON.parse(head);
  run.ranks = lines.map((line, number) => {
    const rank = JSON.parse(line);
    return { ...rank, number, spans: readSpans(rank.spans, run.tick), sends: readSends(rank.sends, run.tick, number) };
  });
  run.traffic.cells = columnsOf(run.traffic.cells, ["from", "to", "purpose", "messages", "bytes"]);
  run.path.steps = columnsOf(run.path.steps, ["rank", "begin", "end"]);
  addUp(run.path.steps, run.tick);
  if (run.links) run.links.busy = run.links.busy.map((ticks) => ticks * run.tick);
  return run;
}

const describeSite = (site) => (site.place ? `${site.call} at ${site.place}` : site.call);

function splitOf(ranks) {
  const [computing, communicating, waiting] = ["computing", "communicating", "waiting"].map((part) =>
    sum(ranks, (rank) => rank[part]),
  );
  return { computing, communicating, waiting };
}

const wholeOf = (split) => sum(Object.values(split), (part) => part);
