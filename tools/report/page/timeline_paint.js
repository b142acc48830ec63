// Draws the timeline. Each pixel mixes the colours of all that falls in it, so any number of events looks true.

// How much of each pixel in a row is covered. Adding costs the same for any width, as only the changes are kept.
class Coverage {
  constructor(pixels, begin, end) {
    this.changes = new Float64Array(pixels + 2);
    this.pixels = pixels;
    this.begin = begin;
    this.scale = pixels / (end - begin);
  }

  step(time, weight) {
    const x = clamp((time - this.begin) * this.scale, 0, this.pixels);
    const pixel = Math.floor(x);
    this.changes[pixel] += weight * (pixel + 1 - x);
    this.changes[pixel + 1] += weight * (x - pixel);
  }

  add(begin, end, weight) {
    this.step(begin, weight);
    this.step(end, -weight);
  }

  levels() {
    let level = 0;
    return this.changes.map((change) => (level += change));
  }
}

// For each pixel between two times: the shares of `ranks` that compute, communicate and wait.
function activityOf(ranks, pixels, begin, end) {
  const [alive, inside, waiting] = [0, 1, 2].map(() => new Coverage(pixels, begin, end));
  const weight = 1 / ranks.length;
  for (const rank of ranks) {
    const spans = rank.spans;
    alive.add(rank.begin, rank.end, weight);
    for (let index = lowerBound(spans.end, begin); index < spans.end.length && spans.begin[index] < end; index++) {
      const from = spans.begin[index];
      const length = spans.end[index] - from;
      const waited = spans.waited[index];
      if (length <= 0) continue;
      inside.add(from, from + length, weight * (1 - spans.outside[index] / length));
      if (waited === 0) continue;
      const start = from + spans.lead[index] * (length - waited);
      if (spans.calls[index] > 1) waiting.add(from, from + length, (weight * waited) / length);
      else waiting.add(start, start + waited, weight);
    }
  }
  const [all, inMpi, waits] = [alive, inside, waiting].map((coverage) => coverage.levels());
  return [all.map((share, x) => share - inMpi[x]), inMpi.map((share, x) => share - waits[x]), waits];
}

const activities = ["computing", "communicating", "waiting"];

function paintRows(pen, run, view) {
  const pixels = Math.round(view.width * devicePixelRatio);
  const image = new ImageData(pixels, view.rows);
  const empty = channels("empty");
  const [a, b, c] = activities.map((name) => channels(name).map((value, channel) => value - empty[channel]));
  for (let row = 0, at = 0; row < view.rows; row++) {
    const first = view.first + row * view.ranksPerRow;
    const ranks = run.ranks.slice(first, Math.min(first + view.ranksPerRow, view.first + view.count));
    const [computing, communicating, waiting] = activityOf(ranks, pixels, view.begin, view.end);
    for (let x = 0; x < pixels; x++) {
      for (let k = 0; k < 3; k++) {
        image.data[at++] = empty[k] + computing[x] * a[k] + communicating[x] * b[k] + waiting[x] * c[k];
      }
      image.data[at++] = 255;
    }
  }
  const sheet = Object.assign(document.createElement("canvas"), { width: pixels, height: view.rows });
  sheet.getContext("2d").putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet, View.left, View.top, view.width, view.height);
}

function paintRowGaps(pen, view) {
  const gap = view.rowHeight >= 24 ? Math.round(view.rowHeight / 3) : view.rowHeight >= 6 ? 2 : 0;
  pen.fillStyle = colour("card");
  for (let row = 0; row <= view.rows && gap > 0; row++) {
    pen.fillRect(View.left, Math.round(View.top + row * view.rowHeight - gap / 2), view.width, gap);
  }
}

function paintUnreturned(pen, run, view) {
  const height = view.rowHeight / view.ranksPerRow;
  pen.save();
  pen.beginPath();
  for (const rank of run.ranks.slice(view.first, view.first + view.count)) {
    if (rank.open.length === 0) continue;
    const x = clamp(view.xOf(rank.spans.begin.at(-1)), 0, View.left + view.width);
    pen.rect(x, view.yOf(rank.number) - height / 2, View.left + view.width - x, height);
  }
  pen.fillStyle = colour("waiting");
  pen.fill();
  pen.clip();
  pen.beginPath();
  for (let x = -view.height; x < view.width; x += 10) {
    pen.moveTo(View.left + x, View.top + view.height);
    pen.lineTo(View.left + x + view.height, View.top);
  }
  Object.assign(pen, { strokeStyle: colour("card"), globalAlpha: 0.3, lineWidth: 3 }).stroke();
  pen.restore();
}

const isSketch = (run, spans, index) =>
  run.sketchedFrom !== null && spans.begin[index] >= run.sketchedFrom && spans.calls[index] > 1;
const isUnreturned = (rank, index) => rank.open.length > 0 && index === rank.spans.end.length - 1;

// Names the calls that have room for it, and parts them from their neighbours.
function paintLabels(pen, run, view) {
  if (view.rowHeight < 14) return;
  const [ink, card] = [colour("ink"), colour("card")];
  pen.textAlign = "left";
  for (const rank of run.ranks.slice(view.first, view.first + view.count)) {
    const spans = rank.spans;
    const y = view.yOf(rank.number);
    const first = Math.min(lowerBound(spans.end, view.begin), spans.end.length - 1);
    for (let index = Math.max(first, 0); index < spans.end.length && spans.begin[index] < view.end; index++) {
      const isOpen = isUnreturned(rank, index);
      const x = Math.max(view.xOf(spans.begin[index]), View.left);
      const room = Math.min(isOpen ? Infinity : view.xOf(spans.end[index]), View.left + view.width) - x;
      if (room < 8 || isSketch(run, spans, index)) continue;
      pen.fillStyle = card;
      pen.fillRect(x - 0.5, y - view.rowHeight / 2, 1, view.rowHeight);
      const site = run.sites[spans.site[index]];
      const labels = [describeSite(site), site.call, site.call.replace("MPI_", "")];
      if (isOpen) labels.unshift(`${labels[0]} never returned`);
      const label = labels.find((text) => pen.measureText(text).width + 8 < room);
      pen.fillStyle = ink;
      if (label) pen.fillText(label, x + 4, y - (view.rowHeight >= 30 ? 7 : 0));
    }
  }
}

// Draws as many of the messages in view as can be told apart. Returns those, and how many there are.
function paintMessages(pen, run, view) {
  const forEachInView = (action) => {
    for (const { number, sends } of run.ranks) {
      const isShown = view.hasRank(number);
      for (let index = 0; index < sends.time.length && sends.time[index] <= view.end; index++) {
        const isLost = Number.isNaN(sends.arrival[index]);
        if (isLost ? sends.time[index] < view.begin : sends.arrival[index] < view.begin) continue;
        // Near the limit on events, it may be only the record that was lost. A stuck collective's would hide the cause.
        if (isLost && (run.sketchedFrom !== null || sends.tag[index] < 0)) continue;
        if (isShown || view.hasRank(sends.to[index])) action(number, sends, index, isLost);
      }
    }
  };
  let inView = 0;
  forEachInView(() => inView++);
  const most = (view.width * view.height) / 400;
  const arrows = [];
  if (inView > most) return { arrows, inView };
  forEachInView((from, sends, index, isLost) => {
    const [x, y] = [view.xOf(sends.time[index]), view.yOf(from)];
    const toX = isLost ? x + 40 : view.xOf(sends.arrival[index]);
    arrows.push({ from, sends, index, isLost, x, y, toX, toY: view.yOf(sends.to[index]) });
  });
  const head = clamp(view.rowHeight / 3, 3, 6);
  pen.save();
  pen.fillStyle = pen.strokeStyle = colour("ink");
  pen.globalAlpha = inView > most / 4 ? 0.45 : 0.8;
  for (const { isLost, x, y, toX, toY } of arrows) {
    const angle = Math.atan2(toY - y, toX - x);
    pen.lineWidth = isLost ? 2 : 1;
    pen.setLineDash(isLost ? [4, 3] : []);
    pen.beginPath();
    lineInView(pen, view, x, y, toX, toY);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(toX, toY);
    for (const way of [angle - 0.45, angle + 0.45]) pen.lineTo(toX - head * Math.cos(way), toY - head * Math.sin(way));
    pen.fill();
  }
  pen.restore();
  return { arrows, inView };
}

// For a line that runs from left to right. A canvas draws nothing for points that are very far outside it.
function lineInView(pen, view, x, y, toX, toY) {
  const pointAt = (along) => {
    const near = clamp(along, 0, View.left + view.width + 8);
    return [near, y + ((toY - y) * (near - x)) / (toX - x)];
  };
  pen.moveTo(...(toX > x ? pointAt(x) : [x, y]));
  pen.lineTo(...(toX > x ? pointAt(toX) : [toX, toY]));
}

// Steps that fall in one pixel are drawn as one, and a path that is mostly such steps is drawn faintly.
function paintPath(pen, run, view) {
  const { rank, begin, end } = run.path.steps;
  const drop = view.rowHeight >= 30 ? 4 : 0;
  let [lastX, lastY, corners] = [NaN, NaN, 0];
  const goTo = (x, y) => {
    if (corners++ > 0) lineInView(pen, view, lastX, lastY, x, y);
    [lastX, lastY] = [x, y];
  };
  pen.save();
  pen.beginPath();
  for (let index = Math.max(0, lowerBound(end, view.begin) - 1); index < rank.length; index++) {
    const [toX, y] = [view.xOf(end[index]), view.yOf(rank[index]) + drop];
    if (toX - lastX < 1 && index + 1 < rank.length) continue;
    goTo(view.xOf(begin[index]), y);
    goTo(toX, y);
    if (begin[index] > view.end) break;
  }
  const isDense = corners > view.width / 4;
  const style = { strokeStyle: colour("path"), lineCap: "round", lineWidth: isDense ? 1 : 2.5 };
  Object.assign(pen, style, { globalAlpha: isDense ? 0.4 : 0.9 }).stroke();
  pen.restore();
}

function paintLimit(pen, run, view) {
  if (run.sketchedFrom === null) return;
  pen.fillStyle = colour("ink");
  for (let y = 0; y < view.height; y += 8) pen.fillRect(view.xOf(run.sketchedFrom), View.top + y, 1.5, 4);
}

function paintAxes(pen, view) {
  const step = roundStep(view.timePerPixel * 110);
  for (let tick = Math.ceil(view.begin / step); tick * step <= view.end; tick++) {
    const x = view.xOf(tick * step);
    const label = formatTime(tick * step, step);
    if (x + 4 + pen.measureText(label).width < View.left + view.width) write(pen, label, x + 4, View.top - 9, "left");
    pen.fillRect(Math.round(x), View.top - 14, 1, 14);
  }
  write(pen, "rank", View.left - 8, View.top - 9, "right");
  const every = powerOfTwoFrom((15 * view.ranksPerRow) / view.rowHeight);
  for (let rank = Math.ceil(view.first / every) * every; view.hasRank(rank); rank += every) {
    write(pen, rank, View.left - 8, clamp(view.yOf(rank), View.top + 4, View.top + view.height - 4), "right");
  }
}

function paintTimeline(pen, run, view, { withMessages, withPath }) {
  paintAxes(pen, view);
  pen.save();
  pen.beginPath();
  pen.rect(View.left, View.top, view.width, view.height);
  pen.clip();
  paintRows(pen, run, view);
  paintUnreturned(pen, run, view);
  paintRowGaps(pen, view);
  paintLabels(pen, run, view);
  paintLimit(pen, run, view);
  if (withPath) paintPath(pen, run, view);
  const messages = withMessages ? paintMessages(pen, run, view) : null;
  pen.restore();
  return messages;
}

// A stacked chart of the whole run, in which all but the times in view is veiled.
function paintOverview(pen, shares, view, height) {
  const below = new Float64Array(view.width);
  activities.forEach((name, part) => {
    pen.fillStyle = colour(name);
    for (let x = 0; x < view.width; x++) {
      const tall = shares[part][x] * height;
      pen.fillRect(View.left + x, height - (below[x] += tall), 1, tall + 0.5);
    }
  });
  write(pen, "all", View.left - 8, height / 2, "right");
  if (view.end - view.begin >= view.length) return;
  const [from, to] = [view.begin, view.end].map((time) => (view.width * time) / view.length);
  Object.assign(pen, { fillStyle: colour("card"), strokeStyle: colour("ink"), globalAlpha: 0.55 });
  pen.fillRect(View.left, 0, from, height);
  pen.fillRect(View.left + to, 0, view.width - to, height);
  pen.globalAlpha = 1;
  pen.strokeRect(View.left + from, 0.5, Math.max(to - from - 0.5, 1), height - 1);
}
