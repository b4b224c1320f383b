// The marks of one layer, in pixels. However many there are, each colour is one path, so that a
// hundred thousand points draw quickly, and print and save as they are.

import { svg } from "../dom.js";
import { ACCENT, FAINT, INK, box, colourAlong, inkOn } from "../heat-map/pen.js";

const NO_VALUE = "#f4f5f7";
const MOST_RINGED = 60;
const FEW_LABELS = 10; // further ones may not cover a labelled point
const MOST_LABELS = 200;
const ROUND = { "stroke-linecap": "round", "stroke-linejoin": "round" };

export class Marks {
  constructor(frame, layer, colours, ramp) {
    Object.assign(this, { frame, layer, colours, ramp, count: layer.x.length });
    this.xs = Float32Array.from(layer.x, frame.x);
    this.ys = Float32Array.from(layer.y, frame.y);
    this.drawn = [...this.xs.keys()].filter((index) => Number.isFinite(this.xs[index] + this.ys[index]));
    this.diameter =
      layer.diameter ?? Math.max(2.6, Math.min(8, 85 / Math.sqrt(this.count))) * (layer.faint ? 0.75 : 1);
    this.isBoxed = layer.mark === "cells" || layer.mark === "bars";
  }

  // The box of a cell or a bar.
  boxOf(index) {
    const { layer, frame } = this;
    const isCell = layer.mark === "cells";
    const half = Math.abs(frame.y(isCell ? 1 : layer.breadth) - frame.y(0)) / 2;
    const ends = (
      isCell ? [layer.x[index] - 0.5, layer.x[index] + 0.5] : [layer.x2?.[index] ?? 0, layer.x[index]]
    ).map(frame.x);
    return box(Math.min(...ends), this.ys[index] - half, Math.abs(ends[1] - ends[0]), 2 * half);
  }

  // Each line of some marks, as their indexes.
  linesOf(indexes) {
    const { group, line } = this.layer;
    return [...grouped(indexes, (index) => `${group?.[index]}\t${line?.[index]}`).values()];
  }

  draw(pen, indexes = this.drawn) {
    const { mark, faint } = this.layer;
    if (mark === "text") return;
    const byColour = [...grouped(indexes, (index) => this.#colourOf(index))];
    // The largest group lies beneath the others.
    for (const [colour, part] of byColour.sort((one, other) => other[1].length - one[1].length)) {
      const opacity = mark === "band" ? 0.16 : faint && 0.55;
      if (mark === "points") this.#drawDots(pen, part, colour, 0, opacity);
      else if (mark === "band" || this.isBoxed)
        pen.add(svg("path", { d: this.#path(part), fill: colour, opacity }));
      else
        pen.stroke(this.#path(part), colour, faint ? 0.8 : mark === "segments" ? 1.2 : 2, {
          ...ROUND,
          opacity,
        });
    }
  }

  drawSelected(pen, indexes) {
    const { mark } = this.layer;
    if (this.isBoxed) return pen.stroke(this.#path(indexes), ACCENT, 2);
    if (mark === "points" && indexes.length <= MOST_RINGED) {
      this.#drawDots(pen, indexes, ACCENT, 7);
      this.#drawDots(pen, indexes, "#ffffff", 3);
    }
    this.draw(pen, indexes);
  }

  // `taken` holds the boxes of the panel's labels so far.
  drawLabels(pen, taken) {
    const { label, mark } = this.layer;
    const labelled = label ? this.drawn.filter((index) => label[index]) : [];
    for (const index of mark === "cells" ? labelled : labelled.slice(0, MOST_LABELS)) {
      const [x, y, { plot }] = [this.xs[index], this.ys[index], this.frame];
      if (mark === "cells") this.#labelCell(pen, index);
      else if (mark === "text") {
        const half = Math.min(pen.font(11).width(label[index]), plot.width) / 2;
        const middle = Math.max(plot.left + half, Math.min(plot.right - half, x));
        const lines = label[index].split("\n");
        lines.forEach((line, row) =>
          pen.text(line, middle, y + 14 * (row - (lines.length - 1) / 2), INK, "center"),
        );
      } else pen.inGroup({ class: "point-label" }, () => this.#labelBeside(pen, index, labelled, taken));
    }
  }

  // On the side of its point where it covers the fewest points, and no label.
  #labelBeside(pen, index, labelled, taken) {
    const { xs, ys, frame } = this;
    const [x, y, text] = [xs[index], ys[index], pen.font(10.5).fitted(this.layer.label[index], 150)];
    const [width, { plot }] = [pen.width(text), frame];
    const corners = [
      [x + 6, y - 6],
      [x - 6 - width, y - 6],
      [x - width / 2, y - 17],
      [x - width / 2, y + 5],
      ...[x + 6, x - 6 - width].flatMap((left) => [y - 12, y].map((top) => [left, top])),
    ];
    const covered = ({ left, top, right, bottom }, points) =>
      points.filter((at) => xs[at] > left - 3 && xs[at] < right + 3 && ys[at] > top - 2 && ys[at] < bottom + 2)
        .length;
    const isFree = ({ left, top, right, bottom }) =>
      left >= plot.left - 4 &&
      right <= plot.right + 8 &&
      top >= plot.top - 8 &&
      bottom <= plot.bottom + 2 &&
      !taken.some(
        (other) => left < other.right && right > other.left && top < other.bottom && bottom > other.top,
      );
    const near = this.drawn.filter((at) => Math.abs(ys[at] - y) < 20);
    const [place] = corners
      .map(([left, top]) => box(left, top, width, 12))
      .filter((side) => isFree(side) && (taken.length < FEW_LABELS || !covered(side, labelled)))
      .sort((one, other) => covered(one, near) - covered(other, near));
    if (!place) return;
    taken.push(box(place.left - 2, place.top, width + 4, 12));
    pen.text(text, place.left, place.top + 6);
  }

  #colourOf(index) {
    const { mark, value, limit, colour, group, faint } = this.layer;
    if (mark === "cells")
      return Number.isNaN(value[index]) ? NO_VALUE : colourAlong(this.ramp, (value[index] / limit + 1) / 2);
    return (
      colour?.[index] ?? this.colours.get(group?.[index] ?? "") ?? (faint || mark === "bars" ? FAINT : INK)
    );
  }

  // Dots are strokes of no length. Of those on one spot, one is enough.
  #drawDots(pen, indexes, colour, grown, opacity = false) {
    const sizeOf = (index) =>
      Math.round(2 * this.diameter * Math.sqrt(this.layer.size?.[index] ?? 1)) / 2 || 1;
    const fineness = indexes.length > 1000 ? 1 : 10;
    for (const [size, part] of grouped(indexes, sizeOf)) {
      const at = (pixel) => Math.round(pixel * fineness) / fineness;
      const spots = new Set(part.map((index) => `M${at(this.xs[index])} ${at(this.ys[index])}h0`));
      pen.stroke([...spots].join(""), colour, size + grown, { ...ROUND, opacity });
    }
  }

  #path(indexes) {
    const { layer, frame, xs, ys } = this;
    const point = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;
    const at = (index) => point(xs[index], ys[index]);
    if (this.isBoxed) {
      const gap = layer.mark === "cells" ? 0.5 : 0;
      const corners = ({ left, top, right, bottom }) =>
        `M${point(left + gap, top + gap)}H${right - gap}V${bottom - gap}H${left + gap}Z`;
      return indexes.map((index) => corners(this.boxOf(index))).join("");
    }
    if (layer.mark === "segments") {
      const whole = indexes.filter((index) => Number.isFinite(layer.x2[index] + layer.y2[index]));
      return whole
        .map((index) => `M${at(index)}L${point(frame.x(layer.x2[index]), frame.y(layer.y2[index]))}`)
        .join("");
    }
    const trace = (line) => {
      if (layer.mark === "steps")
        return `M${at(line[0])}${line.map((index) => `H${xs[index].toFixed(1)}V${ys[index].toFixed(1)}`).join("")}`;
      if (layer.mark === "lines") return `M${line.map(at).join("L")}h0`;
      const back = line.filter((index) => Number.isFinite(layer.y2[index])).reverse();
      return `M${[...line.map(at), ...back.map((index) => point(xs[index], frame.y(layer.y2[index])))].join("L")}Z`;
    };
    return this.linesOf(indexes).map(trace).join("");
  }

  #labelCell(pen, index) {
    const [lines, cell] = [this.layer.label[index].split("\n"), this.boxOf(index)];
    const ink = inkOn(this.#colourOf(index));
    const widest = Math.max(...lines.map((line) => pen.font(10).width(line)));
    const size = Math.min(10.5, (10 * (cell.width - 3)) / widest, (cell.height - 2) / lines.length);
    if (size < 7) return pen.font(10).text("•", this.xs[index], this.ys[index], ink, "center");
    lines.forEach((line, row) => {
      const y = this.ys[index] + size * (row - (lines.length - 1) / 2);
      pen.font(+size.toFixed(1)).text(line, this.xs[index], y, ink, "center");
    });
  }
}

export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
