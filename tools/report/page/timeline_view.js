// Which times and ranks the timeline shows, and where they are on its canvas.

class View {
  static left = 52;
  static top = 22;
  static mostHeight = 512;

  constructor(run) {
    this.size = run.ranks.length;
    // A call that never returned needs room, even if the run ended as it began.
    this.length = Math.max(run.duration, 1e-9) * (run.ranks.some((rank) => rank.open.length > 0) ? 1.12 : 1);
    this.shortest = Math.min(this.length, Math.max(run.tick * 20, this.length * 1e-12));
    this.height = Math.min(View.mostHeight, this.size * 44);
    this.width = 1;
    this.showAll();
  }

  showAll() {
    this.showTimes(0, this.length);
    this.showRanks(0, this.size);
  }

  showTimes(begin, end) {
    const length = clamp(end - begin, this.shortest, this.length);
    this.begin = clamp((begin + end - length) / 2, 0, this.length - length);
    this.end = this.begin + length;
  }

  // Where ranks outnumber pixels, several share a row.
  showRanks(first, end) {
    const count = clamp(Math.round(end - first), Math.min(this.size, Math.floor(this.height / 44)), this.size);
    this.first = clamp(Math.round((first + end - count) / 2), 0, this.size - count);
    this.count = count;
    this.ranksPerRow = Math.ceil(count / this.height);
    this.rows = Math.ceil(count / this.ranksPerRow);
    this.rowHeight = this.height / this.rows;
  }

  zoomTime(factor, around = (this.begin + this.end) / 2) {
    const allowed = Math.max(factor, this.shortest / (this.end - this.begin));
    this.showTimes(around + (this.begin - around) * allowed, around + (this.end - around) * allowed);
  }

  zoomRanks(factor, around = this.first + this.count / 2) {
    this.showRanks(around + (this.first - around) * factor, around + (this.first + this.count - around) * factor);
  }

  get isWhole() { return this.end - this.begin >= this.length && this.count === this.size; }
  get timePerPixel() { return (this.end - this.begin) / this.width; }
  hasRank(rank) { return rank >= this.first && rank < this.first + this.count; }
  xOf(time) { return View.left + (time - this.begin) / this.timePerPixel; }
  yOf(rank) { return View.top + ((rank - this.first + 0.5) / this.ranksPerRow) * this.rowHeight; }
  timeAt(x) { return this.begin + (x - View.left) * this.timePerPixel; }
  rankAt(y) { return this.first + ((y - View.top) / this.rowHeight) * this.ranksPerRow; }
}
