// The traffic from each rank to each other. Many ranks share a cell, and a click then opens that part.

class Matrix {
  static mostCells = 64;
  static left = 62;
  static top = 36;

  constructor(run) {
    this.cells = run.traffic.cells;
    this.size = run.ranks.length;
    this.ranksPerGroup = run.traffic.ranksPerGroup;
    this.groups = Math.ceil(this.size / this.ranksPerGroup);
    this.part = null;
    this.canvas = byId("matrix");
    this.canvas.style.cursor = this.groups > Matrix.mostCells ? "pointer" : "";
    this.canvas.onclick = (event) => this.openOrClose(this.cellAt(pointIn(this.canvas, event)));
    byId("traffic-measure").onchange = byId("traffic-purpose").onchange = () => this.draw();
    addTip(this.canvas, (point) => this.describe(this.cellAt(point)));
    keepDrawn(() => this.draw());
  }

  // `from` and `to` are the groups at the corner.
  get window() {
    const groupsPerCell = powerOfTwoFrom(this.groups / Matrix.mostCells);
    return this.part ?? { from: 0, to: 0, groupsPerCell, side: Math.ceil(this.groups / groupsPerCell) };
  }

  rankOf(corner, cell) {
    return Math.min(this.size, (corner + cell * this.window.groupsPerCell) * this.ranksPerGroup);
  }

  cellAt({ x, y }) {
    const [row, column] = [y - Matrix.top, x - Matrix.left].map((along) => Math.floor(along / this.cellSize));
    return Math.min(row, column) >= 0 && Math.max(row, column) < this.window.side ? { row, column } : null;
  }

  openOrClose(cell) {
    const { groupsPerCell } = this.window;
    const side = Matrix.mostCells / 2;
    const around = (index) => clamp(Math.round((index + 0.5) * groupsPerCell - side / 2), 0, this.groups - side);
    const opens = cell && groupsPerCell > 1;
    this.part = opens ? { from: around(cell.row), to: around(cell.column), groupsPerCell: 1, side } : null;
    this.draw();
  }

  describe(cell) {
    if (!cell) return null;
    const { from, to, side } = this.window;
    const ranks = (corner, index) => rankRange(this.rankOf(corner, index), this.rankOf(corner, index + 1));
    const at = cell.row * side + cell.column;
    return [
      `From ${ranks(from, cell.row)} to ${ranks(to, cell.column)}`,
      `${formatBytes(this.sums.bytes[at])} in ${counted(this.sums.messages[at], "message")}`,
    ];
  }

  addUp() {
    const { from, to, groupsPerCell, side } = this.window;
    const purpose = byId("traffic-purpose").value;
    const cells = this.cells;
    this.sums = { bytes: new Float64Array(side * side), messages: new Float64Array(side * side) };
    for (let index = 0; index < cells.from.length; index++) {
      const row = Math.floor((cells.from[index] - from) / groupsPerCell);
      const column = Math.floor((cells.to[index] - to) / groupsPerCell);
      if (row < 0 || column < 0 || row >= side || column >= side) continue;
      if (purpose !== "" && cells.purpose[index] !== Number(purpose)) continue;
      this.sums.bytes[row * side + column] += cells.bytes[index];
      this.sums.messages[row * side + column] += cells.messages[index];
    }
  }

  // The least traffic is still clearly more than none.
  static shade(share) {
    const [empty, light, heavy] = ["empty", "computing", "heavy"].map(channels);
    const mix = (from, to, part) => `rgb(${from.map((value, channel) => value + (to[channel] - value) * part)})`;
    return share < 0.25 ? mix(empty, light, 0.4 + share * 2.4) : mix(light, heavy, (share - 0.25) / 0.75);
  }

  draw() {
    this.addUp();
    const { from, to, groupsPerCell, side } = this.window;
    const measure = byId("traffic-measure").value;
    const format = measure === "bytes" ? formatBytes : formatCount;
    const amounts = this.sums[measure];
    const most = maximum(amounts, (amount) => amount);
    const room = Math.min(this.canvas.clientWidth - Matrix.left - 96, 384, side * 64);
    const size = (this.cellSize = Math.max(1, Math.floor(room / side)));
    const pen = penFor(this.canvas, Matrix.top + size * side);
    const shades = Array.from({ length: 65 }, (_, step) => Matrix.shade(step / 64));
    const [empty, gap] = [colour("empty"), size >= 10 ? 1 : 0];
    amounts.forEach((amount, at) => {
      const [x, y] = [Matrix.left + (at % side) * size, Matrix.top + Math.floor(at / side) * size];
      const isUsed = this.sums.messages[at] > 0;
      const share = most > 0 ? amount / most : 0;
      pen.fillStyle = isUsed ? shades[Math.round(share * 64)] : empty;
      pen.fillRect(x, y, size - gap, size - gap);
      if (!isUsed || size < 56) return;
      write(pen, format(amount), x + size / 2, y + size / 2, "center", share > 0.55 ? "card" : "ink");
    });
    for (let cell = 0; cell < side; cell += powerOfTwoFrom(36 / size)) {
      const middle = (cell + 0.5) * size;
      write(pen, this.rankOf(to, cell), Matrix.left + middle, Matrix.top - 8, "center");
      write(pen, this.rankOf(from, cell), Matrix.left - 6, Matrix.top + middle, "right");
    }
    write(pen, "to rank", Matrix.left + (size * side) / 2, 8, "center");
    write(pen, "from", 0, Matrix.top - 8, "left");
    if (most > 0) this.drawScale(pen, shades, Matrix.left + size * side + 16, size * side, format(most));
    const ranksPerCell = groupsPerCell * this.ranksPerGroup;
    byId("matrix-shown").textContent = [
      this.sums.messages.some((count) => count > 0) ? "" : "No such traffic.",
      ranksPerCell > 1 ? `Each cell sums ${ranksPerCell} × ${ranksPerCell} ranks.` : "",
      groupsPerCell > 1 ? "Click for a closer look." : this.part ? "Click for all ranks." : "",
    ].join(" ").trim();
  }

  drawScale(pen, shades, x, height, top) {
    const gradient = pen.createLinearGradient(0, Matrix.top + height, 0, Matrix.top);
    shades.forEach((shade, step) => gradient.addColorStop(step / (shades.length - 1), shade));
    pen.fillStyle = gradient;
    pen.fillRect(x, Matrix.top, 10, height);
    write(pen, top, x + 15, Matrix.top + 6, "left");
    write(pen, "> 0", x + 15, Matrix.top + height - 6, "left");
  }
}
