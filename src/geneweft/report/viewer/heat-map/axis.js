// The genes or the samples: their order, and the window of places that is on screen.

import { Dendrogram } from "./dendrogram.js";

export const LARGEST_CELL = 34; // pixels

// The { label, start, end } of each run of places with the same label.
export function runsOf(count, labelAt) {
  const runs = [];
  for (let place = 0; place < count; place++) {
    const label = labelAt(place);
    if (runs.at(-1)?.label === label) runs.at(-1).end++;
    else runs.push({ label, start: place, end: place + 1 });
  }
  return runs;
}

// Between two kept items lies the latest of the merges between them, unless they are drawn apart.
function keptJoins(order, joins, isKept) {
  const kept = [];
  let join = null;
  order.forEach((item, place) => {
    if (isKept(item)) {
      if (join !== null) kept.push(join);
      join = joins[place];
    } else if (join !== null && join >= 0) join = joins[place] < 0 ? -1 : Math.max(join, joins[place]);
  });
  return kept;
}

export class Axis {
  constructor(content) {
    Object.assign(this, content);
    this.marks = [];
    this.offset = 0; // where the window lies on the canvas
    this.length = 600;
  }

  // Take one of the arrangements, or only the items of it that are kept.
  arrange(kind, isKept = null) {
    const { order, joins, groups, groupNames } = this.arrangements[kind];
    Object.assign(this, { kind, groups, groupNames });
    const whole = order ?? Int32Array.from(this.names.keys());
    this.order = isKept ? whole.filter(isKept) : whole;
    this.tree = joins && new Dendrogram(isKept ? keptJoins(whole, joins, isKept) : joins, this.heights);
    this.places = new Int32Array(this.names.length).fill(-1);
    this.order.forEach((item, place) => (this.places[item] = place));
    this.clusterRuns = runsOf(this.count, (place) => this.labels[this.order[place]]);
    this.home();
  }

  // Rearrange, and stay as close in as before: on the first of some items in view, or on the middle one.
  keepingZoom(items, rearrange) {
    if (!this.order || this.span === this.count) return rearrange();
    const { span } = this;
    const inView = items.filter((item) => this.places[item] >= this.from && this.places[item] < this.to);
    const anchor = inView[inView.length >> 1] ?? this.order[Math.floor(this.from + span / 2)];
    rearrange();
    const middle = Math.max(0, this.places[anchor]) + 0.5;
    this.show(middle - span / 2, middle + span / 2);
  }

  // `marks` are the runs of places that hold selected items.
  mark(items) {
    this.isMarked = new Uint8Array(this.names.length);
    for (const item of items) this.isMarked[item] = 1;
    const runs = items.length ? runsOf(this.count, (place) => this.isMarked[this.order[place]]) : [];
    this.marks = runs.filter((run) => run.label);
  }

  itemsIn({ start, end }) {
    return Array.from(this.order.subarray(start, end));
  }

  get count() {
    return this.order.length;
  }

  get span() {
    return this.to - this.from;
  }

  get pitch() {
    return this.length / this.span;
  }

  pixelOf(place) {
    return this.offset + (place - this.from) * this.pitch;
  }

  placeAt(pixel) {
    return this.from + (pixel - this.offset) / this.pitch;
  }

  itemAt(pixel) {
    return this.order[Math.max(0, Math.min(this.count - 1, Math.floor(this.placeAt(pixel))))];
  }

  home() {
    this.show(0, this.count);
  }

  show(from, to) {
    const span = this.#allowed(to - from);
    this.from = Math.max(0, Math.min(this.count - span, (from + to - span) / 2));
    this.to = Math.min(this.count, this.from + span);
  }

  pan(pixels) {
    this.show(this.from + pixels / this.pitch, this.to + pixels / this.pitch);
  }

  // Magnify, keeping the place under a pixel where it is.
  zoom(factor, pixel = this.offset + this.length / 2) {
    const span = this.#allowed(this.span / factor);
    const from = this.placeAt(pixel) - ((pixel - this.offset) / this.length) * span;
    this.show(from, from + span);
  }

  #allowed(span) {
    return Math.min(this.count, Math.max(span, this.length / LARGEST_CELL));
  }
}
