// Elements, numbers and canvases. Text enters the page only as text nodes, so a program's names cannot become markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const maximum = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// The first index at which a sorted array is at least `value`.
function lowerBound(sorted, value) {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

// The least of 1, 2, 5, 10, ... that is at least `step`.
function roundStep(step) {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= step * 0.999999);
}

const powerOfTwoFrom = (least) => 2 ** Math.max(0, Math.ceil(Math.log2(least)));
const formatCount = (count) => count.toLocaleString("en-US");
const counted = (count, thing) => `${formatCount(count)} ${thing}${count === 1 ? "" : "s"}`;
const threeDigits = (value) => value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
const rankRange = (first, end) => (end - first === 1 ? `rank ${first}` : `ranks ${first}–${end - 1}`);

// With a `step`, as exactly as it takes to tell two times apart that differ by that.
function formatTime(seconds, step) {
  if (seconds <= 0) return "0";
  const units = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];
  const [unit, name] = units.find(([size]) => seconds >= size * 0.9995) ?? units[3];
  if (step === undefined) return `${threeDigits(seconds / unit)} ${name}`;
  return `${(seconds / unit).toFixed(clamp(Math.ceil(-Math.log10(step / unit) - 1e-6), 0, 12))} ${name}`;
}

function formatBytes(bytes) {
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 5);
  return power === 0 ? `${Math.round(bytes)} B` : `${threeDigits(bytes / 1024 ** power)} ${"KMGTP"[power - 1]}iB`;
}

function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(percent > 0 && percent < 9.95 ? 1 : 0)}%`;
}

// `parts` has an amount for each class of colour.
function stack(parts, whole) {
  const pieces = Object.entries(parts).map(([colour, amount]) => {
    const piece = element("span", colour);
    piece.style.width = `${whole > 0 ? (100 * amount) / whole : 0}%`;
    return piece;
  });
  return element("div", "stack", ...pieces);
}

// A column is its title, its class and what it shows of a row. Rows beyond `shown` appear on request.
function table(columns, rows, shown = rows.length) {
  const head = element("tr", "", ...columns.map(([title, kind]) => element("th", kind, title)));
  const body = element("table", "", head);
  const more = element("button", "more");
  const whole = element("div", "", body, more);
  const show = (count) => {
    for (const row of rows.slice(body.rows.length - 1, count)) {
      body.append(element("tr", "", ...columns.map(([, kind, cell]) => element("td", kind, cell(row)))));
    }
    more.hidden = count >= rows.length;
    more.textContent = `Show more (${formatCount(rows.length - count)} left)`;
    more.onclick = () => show(count + 100);
  };
  show(rows.length <= shown + 2 ? rows.length : shown);
  return whole;
}

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const channels = (name) => [1, 3, 5].map((at) => parseInt(colour(name).slice(at, at + 2), 16));

// Clears a canvas, and gives a pen that draws in CSS pixels.
function penFor(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px system-ui, "Segoe UI", sans-serif';
  pen.textBaseline = "middle";
  return pen;
}

function write(pen, text, x, y, align, colourName = "quiet") {
  pen.fillStyle = colour(colourName);
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

// Draws now, and again when the window or its colours change.
function keepDrawn(draw) {
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  draw();
}

function pointIn(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

// `linesAt` gives the lines for a point, or nothing.
function addTip(canvas, linesAt) {
  const tip = byId("tip");
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  canvas.addEventListener("pointermove", (event) => {
    const lines = event.buttons === 0 && linesAt(pointIn(canvas, event));
    tip.hidden = !lines;
    if (!lines) return;
    tip.textContent = lines.filter(Boolean).join("\n");
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
  });
}
