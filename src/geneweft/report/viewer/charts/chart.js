// A chart in the page: it fits its room, shows the selection, and selects by pointer or keyboard.

import { button, el, fill } from "../dom.js";
import { downloadDrawing } from "../exports.js";
import { box, isInside } from "../heat-map/pen.js";
import { rectangle } from "../heat-map/svg-pen.js";
import { showTip } from "../tooltip.js";
import { ChartDrawing, leastWidthOf } from "./drawing.js";
import { markNear, markWords, selectionOf } from "./picking.js";

const PANELS_AT_FIRST = 8;
const LEAST_SWEEP = 5; // pixels

class ChartView extends HTMLElement {
  #room = 0;
  #isNear = false;
  #listening = null;
  #sweep = null;
  #step = -1;

  // `describe` gives the chart. One that `follows` the heat map's style is described again when that changes.
  start(report, describe, { label, follows = false, mostPanels = Infinity }) {
    Object.assign(this, { report, describe, follows, mostPanels, tabIndex: 0, role: "application" });
    this.setAttribute("aria-label", `${label}. Arrow keys read the marks, and Enter selects one.`);
    this.addEventListener(
      "pointerdown",
      (event) => (this.#sweep = event.button ? null : { from: this.#pointOf(event) }),
    );
    this.addEventListener("pointermove", (event) => this.#move(event));
    this.addEventListener("pointerup", (event) => this.#release(event));
    this.addEventListener("keydown", (event) => this.#press(event));
    for (const kind of ["pointerleave", "pointercancel", "blur"])
      this.addEventListener(kind, () => this.#leave());
    return this;
  }

  connectedCallback() {
    const { signal } = (this.#listening = new AbortController());
    const sizes = new ResizeObserver(
      () => this.clientWidth !== this.#room && requestAnimationFrame(() => this.redraw()),
    );
    const nearness = new IntersectionObserver(
      (entries) => (this.#isNear = entries.at(-1).isIntersecting) && this.paint(),
      { rootMargin: "400px" },
    );
    for (const observer of [sizes, nearness]) {
      observer.observe(this);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    this.report.addEventListener("selection", () => this.#isNear && this.paint(), { signal });
    if (this.follows) this.report.addEventListener("style", () => this.redraw(), { signal });
    queueMicrotask(() => this.drawing || this.redraw());
  }

  disconnectedCallback() {
    this.#listening.abort();
  }

  redraw(room = this.clientWidth) {
    if (!room) return;
    this.#room = this.clientWidth;
    const [chart, wasPainted] = [this.describe(), this.drawing?.layers];
    const { stops } = this.report.content.ramps.blue_red;
    this.drawing = new ChartDrawing(chart, chart.panels.slice(0, this.mostPanels), room, stops);
    fill(this, this.drawing.pen.root);
    if (this.#isNear || wasPainted) this.paint();
  }

  paint() {
    if (!this.drawing) this.redraw();
    this.drawing?.paint();
    this.drawing?.highlight(this.report.selection);
  }

  save(name, title) {
    this.paint();
    downloadDrawing(name, this.drawing.pen.root, title);
  }

  #pointOf({ clientX, clientY }) {
    const { left, top } = this.drawing.pen.root.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  #pickedWhere(isPicked) {
    return this.drawing.layers.flatMap((marks) =>
      marks.drawn.filter((index) => isPicked(marks, index)).map((index) => ({ marks, index })),
    );
  }

  // The selection of a mark, or else of the cluster that its panel shows.
  #selectionAt(mark, frame = mark?.marks.frame) {
    const cluster = frame?.panel.geneCluster;
    return (
      (mark && selectionOf(this.report, [mark])) ?? (cluster ? this.report.ofCluster("genes", cluster) : null)
    );
  }

  #targetAt({ x, y }) {
    const { layers, frames, keys } = this.drawing;
    const key = keys.find((area) => isInside(area, x, y));
    if (key) {
      const picked = this.#pickedWhere((marks, index) => marks.layer.group?.[index] === key.text);
      return { selection: selectionOf(this.report, picked, key.text) };
    }
    const mark = markNear(layers, x, y);
    return {
      mark,
      selection: this.#selectionAt(
        mark,
        frames.find((frame) => isInside(frame.whole, x, y)),
      ),
    };
  }

  #move(event) {
    if (!this.drawing?.layers) return;
    const [point, sweep] = [this.#pointOf(event), this.#sweep];
    if (
      sweep &&
      event.pointerType !== "touch" &&
      Math.hypot(point.x - sweep.from.x, point.y - sweep.from.y) > LEAST_SWEEP
    ) {
      const [{ x, y }, { from }] = [point, sweep];
      this.setPointerCapture(event.pointerId);
      sweep.area = box(Math.min(x, from.x), Math.min(y, from.y), Math.abs(x - from.x), Math.abs(y - from.y));
      return this.#showCursor(sweep.area);
    }
    const { mark, selection } = this.#targetAt(point);
    this.style.cursor = selection ? "pointer" : "";
    showTip(mark && markWords(this.report, this.drawing.chart, mark), event.clientX, event.clientY);
  }

  #release(event) {
    const sweep = this.#sweep;
    this.#leave();
    if (!sweep || !this.drawing?.layers) return;
    const isSwept = ({ xs, ys }, index) => isInside(sweep.area, xs[index], ys[index]);
    const selection = sweep.area
      ? selectionOf(this.report, this.#pickedWhere(isSwept), "Picked in a chart")
      : this.#targetAt(this.#pointOf(event)).selection;
    if (selection) this.report.choose(selection);
  }

  #leave() {
    this.#sweep = null;
    this.#showCursor(null);
  }

  #showCursor(area) {
    showTip(null);
    this.querySelector(".cursor")?.remove();
    if (area) this.drawing.pen.add(rectangle(area, { class: "cursor" }));
  }

  // The keys step through the marks: first those with labels, and a page is a tenth of them.
  #press(event) {
    const by = {
      ArrowRight: 1,
      ArrowDown: 1,
      ArrowLeft: -1,
      ArrowUp: -1,
      PageDown: 10,
      PageUp: -10,
      Enter: 0,
    }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    this.paint();
    const isNamed = ({ layer }, index) => layer.mark === "points" && Boolean(layer.label?.[index]);
    const isPlain = (marks, index) => !["band", "text"].includes(marks.layer.mark) && !isNamed(marks, index);
    const all = (this.drawing.steps ??= [...this.#pickedWhere(isNamed), ...this.#pickedWhere(isPlain)]);
    const stride = Math.abs(by) > 1 ? Math.ceil(all.length / 10) * Math.sign(by) : by;
    const mark = all[(this.#step = Math.max(0, Math.min(all.length - 1, this.#step + stride)))];
    if (!mark) return;
    const selection = by === 0 && this.#selectionAt(mark);
    if (selection) this.report.choose(selection);
    const [x, y] = [mark.marks.xs[mark.index], mark.marks.ys[mark.index]];
    const { left, top } = this.drawing.pen.root.getBoundingClientRect();
    this.#showCursor(box(x - 7, y - 7, 14, 14));
    showTip(markWords(this.report, this.drawing.chart, mark), left + x, top + y);
  }
}

customElements.define("chart-view", ChartView);

export function chartView(report, describe, options) {
  return el("chart-view", {}).start(report, describe, options);
}

export function saveButton(view, name, title) {
  return button("SVG", () => view.save(name, title), {
    class: "save",
    "aria-label": `Save ${title} as SVG`,
    title: "Save as SVG",
  });
}

// A result's chart, with its title and caption. It takes a whole row of its grid if it needs one.
export function figureOf(report, chart) {
  const { name, title, caption, panels } = chart;
  const view = chartView(report, () => chart, { label: title, mostPanels: PANELS_AT_FIRST });
  const more = button(
    `Show all ${panels.length} panels`,
    () => {
      view.mostPanels = Infinity;
      view.redraw();
      view.focus({ preventScroll: true });
      more.remove();
    },
    { class: "link" },
  );
  const needed = panels.reduce((sum, panel) => sum + leastWidthOf(panel), 0);
  return el(
    "figure",
    { class: needed > 400 ? "card wide" : "card", "data-name": name },
    el("h3", {}, el("span", {}, title), saveButton(view, name, title)),
    view,
    panels.length > PANELS_AT_FIRST && more,
    caption ? el("figcaption", {}, caption) : null,
  );
}
