// The timeline's answers to the pointer and the keys. The address keeps the view, so a link can point at a moment.

class Timeline {
  static overviewHeight = 34;

  constructor(run) {
    this.run = run;
    this.view = new View(run);
    this.canvas = byId("timeline");
    this.messages = null;
    this.isDue = false;
    this.chooseFirstView();
    this.listenToControls();
    this.listenToPointer();
    this.listenToKeys();
    addTip(this.canvas, (point) => this.describeArrow(point) ?? this.describeRow(point));
    keepDrawn(() => this.draw());
  }

  chooseFirstView() {
    const { run, view } = this;
    const asked = /^#time=([^,]+),([^&]+)&ranks=(\d+),(\d+)$/.exec(location.hash)?.slice(1).map(Number);
    if (asked?.every(Number.isFinite)) {
      view.showTimes(asked[0], asked[1]);
      view.showRanks(asked[2], asked[3] + 1);
      return;
    }
    // Nothing happens between a deadlock and its discovery.
    const stuck = maximum(run.ranks, (rank) => (rank.open.length > 0 ? rank.spans.begin.at(-1) : rank.end));
    if (stuck > 0 && stuck < run.duration / 2) view.showTimes(0, stuck * 1.5);
  }

  draw() {
    const { run, view } = this;
    const width = Math.max(this.canvas.clientWidth - View.left, 1);
    if (width !== view.width || !this.shares) this.shares = activityOf(run.ranks, width, 0, view.length);
    view.width = width;
    paintOverview(penFor(byId("overview"), Timeline.overviewHeight), this.shares, view, Timeline.overviewHeight);
    const options = { withMessages: byId("show-messages").checked, withPath: byId("show-path").checked };
    this.messages = paintTimeline(penFor(this.canvas, View.top + view.height), run, view, options);
    const parts = [formatTime(view.end - view.begin), rankRange(view.first, view.first + view.count)];
    if (view.ranksPerRow > 1) parts.push(`${view.ranksPerRow} to a row`);
    if (this.messages) {
      const { arrows, inView } = this.messages;
      parts.push(counted(inView, "message") + (arrows.length < inView ? ": zoom in for their arrows" : ""));
    }
    byId("shown").textContent = parts.join(" · ");
  }

  change(action) {
    const view = this.view;
    action(view);
    byId("tip").hidden = true;
    clearTimeout(this.remembering);
    this.remembering = setTimeout(() => {
      const hash = `#time=${view.begin},${view.end}&ranks=${view.first},${view.first + view.count - 1}`;
      history.replaceState(null, "", view.isWhole ? "#" : hash);
    }, 200);
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.draw();
    });
  }

  zoomOut(view, factor, time) {
    if (view.end - view.begin < view.length) view.zoomTime(factor, time);
    else view.zoomRanks(factor);
  }

  listenToControls() {
    byId("zoom-in").onclick = () => this.change((view) => view.zoomTime(0.5));
    byId("zoom-out").onclick = () => this.change((view) => this.zoomOut(view, 2));
    byId("zoom-all").onclick = this.canvas.ondblclick = () => this.change((view) => view.showAll());
    byId("show-messages").onchange = byId("show-path").onchange = () => this.draw();
    const overview = byId("overview");
    overview.onpointerdown = overview.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      overview.setPointerCapture(event.pointerId);
      this.change((view) => {
        const middle = ((pointIn(overview, event).x - View.left) / view.width) * view.length;
        const half = view.end - view.begin < view.length ? (view.end - view.begin) / 2 : view.length / 40;
        view.showTimes(middle - half, middle + half);
      });
    };
  }

  listenToPointer() {
    const { canvas, view } = this;
    const onWheel = (event) => {
      if (event.deltaY > 0 && view.isWhole) return;
      event.preventDefault();
      const { x, y } = pointIn(canvas, event);
      const factor = 2 ** clamp(event.deltaY / (event.deltaMode === 0 ? 200 : 6), -1, 1);
      const shift = event.deltaX * view.timePerPixel;
      this.change(() => {
        if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.showTimes(view.begin + shift, view.end + shift);
        else if (x < View.left) view.zoomRanks(factor, view.rankAt(y));
        else if (factor > 1) this.zoomOut(view, factor, view.timeAt(x));
        else view.zoomTime(factor, view.timeAt(x));
      });
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      const start = pointIn(canvas, event);
      const { move, finish } = event.shiftKey || event.button !== 0 ? this.startMoving(start) : this.startBox(start);
      canvas.onpointermove = (later) => move(pointIn(canvas, later));
      canvas.onpointerup = canvas.onpointercancel = (later) => {
        canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
        finish(later.type === "pointerup" ? pointIn(canvas, later) : start);
      };
    };
  }

  startMoving(start) {
    const { begin, end, first, count, timePerPixel, height } = this.view;
    const move = ({ x, y }) =>
      this.change((view) => {
        const [time, ranks] = [(start.x - x) * timePerPixel, Math.round(((start.y - y) * count) / height)];
        view.showTimes(begin + time, end + time);
        view.showRanks(first + ranks, first + count + ranks);
      });
    return { move, finish: move };
  }

  // A box that is only wide, or only tall, zooms only that way.
  startBox(start) {
    const view = this.view;
    const pen = this.canvas.getContext("2d");
    const picture = pen.getImageData(0, 0, this.canvas.width, this.canvas.height);
    const sides = (from, to, least, whole) => (Math.abs(to - from) < least ? whole : [from, to].sort((a, b) => a - b));
    const boxTo = ({ x, y }) => [
      ...sides(start.x, x, 4, [View.left, View.left + view.width]),
      ...sides(start.y, y, 16, [View.top, View.top + view.height]),
    ];
    const move = (point) => {
      const [left, right, top, bottom] = boxTo(point);
      pen.putImageData(picture, 0, 0);
      pen.fillStyle = `${colour("ink")}30`;
      pen.fillRect(left, top, right - left, bottom - top);
    };
    const finish = (point) => {
      const [left, right, top, bottom] = boxTo(point);
      this.change(() => {
        view.showTimes(view.timeAt(left), view.timeAt(right));
        view.showRanks(Math.floor(view.rankAt(top) + 1e-6), Math.ceil(view.rankAt(bottom) - 1e-6));
      });
    };
    return { move, finish };
  }

  listenToKeys() {
    const along = (way) => (view) => {
      const shift = (way * (view.end - view.begin)) / 5;
      view.showTimes(view.begin + shift, view.end + shift);
    };
    const down = (way) => (view) => {
      const first = view.first + way * Math.ceil(view.count / 5);
      view.showRanks(first, first + view.count);
    };
    const zoomIn = (view) => view.zoomTime(0.5);
    const actions = new Map([
      ["ArrowLeft", along(-1)],
      ["ArrowRight", along(1)],
      ["ArrowUp", down(-1)],
      ["ArrowDown", down(1)],
      ["+", zoomIn],
      ["=", zoomIn],
      ["-", (view) => this.zoomOut(view, 2)],
      ["Home", (view) => view.showAll()],
    ]);
    this.canvas.onkeydown = (event) => {
      if (!actions.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.change(actions.get(event.key));
    };
  }

  describeArrow(point) {
    const distanceTo = ({ x, y, toX, toY }) => {
      const [across, down] = [toX - x, toY - y];
      const along = clamp(((point.x - x) * across + (point.y - y) * down) / (across ** 2 + down ** 2 || 1), 0, 1);
      return Math.hypot(x + along * across - point.x, y + along * down - point.y);
    };
    const near = (this.messages?.arrows ?? []).filter((arrow) => distanceTo(arrow) < 3);
    if (near.length === 0) return null;
    const { from, sends, index, isLost } = near.sort((a, b) => distanceTo(a) - distanceTo(b))[0];
    return [
      `${formatBytes(sends.bytes[index])} from rank ${from} to rank ${sends.to[index]}`,
      sends.tag[index] < 0 ? "part of a collective" : `tag ${sends.tag[index]}`,
      isLost ? "never received" : `met its receive after ${formatTime(sends.arrival[index] - sends.time[index])}`,
    ];
  }

  describeRow({ x, y }) {
    const { run, view } = this;
    const number = Math.floor(view.rankAt(y));
    if (x < View.left || !view.hasRank(number)) return null;
    const rank = run.ranks[number];
    const spans = rank.spans;
    const time = view.timeAt(x);
    const where = `rank ${number} at ${formatTime(time, view.timePerPixel)}`;
    const index = Math.min(lowerBound(spans.end, time), spans.end.length - rank.open.slice(-1).length);
    const site = run.sites[spans.site[index]];
    if (!rank.started || time < rank.begin) return ["MPI not started", where];
    if (isUnreturned(rank, index) && time >= spans.begin[index]) return [describeSite(site), where, "never returned"];
    if (time > rank.end) return [rank.finished ? "Finished with MPI" : "Ended", where];
    if (!(spans.begin[index] <= time)) {
      const length = (spans.begin[index] ?? rank.end) - (spans.end[index - 1] ?? rank.begin);
      return [`Computing for ${formatTime(length)}`, where, site && `before ${describeSite(site)}`];
    }
    const [calls, waited] = [spans.calls[index], spans.waited[index]];
    const inside = spans.end[index] - spans.begin[index] - spans.outside[index];
    return [
      isSketch(run, spans, index) ? `${counted(calls, "call")}, beyond the limit on events` : describeSite(site),
      where,
      calls > 1 && !isSketch(run, spans, index) && `the first of ${formatCount(calls)} polls that found nothing`,
      `${formatTime(inside)} in MPI, ${formatShare(waited, inside)} of it waiting`,
    ];
  }
}
