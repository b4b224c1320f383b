// A whole chart as one SVG element: its key, and a grid of as many panels across as the width allows.

import { fill } from "../dom.js";
import { ACCENT, FAINT, Pen, box, colourAlong } from "../heat-map/pen.js";
import { SvgPen } from "../heat-map/svg-pen.js";
import { short } from "../words.js";
import { Marks } from "./marks.js";
import { PanelFrame } from "./panel.js";
import { selectedAmong } from "./picking.js";

const KEY_LINE = 17;
const KEY_BAR = 90;
const PANEL_GAP = 12;
const NETWORK_WIDTH = 340; // a panel without axes needs its room for labels
const MOST_CHART_KEYS = 40;
const ruler = new Pen();

// The least width in which a panel can be read.
export function leastWidthOf({ x, y, layers, axes }) {
  if (axes === false) return NETWORK_WIDTH;
  const names = Math.min(260, Math.max(0, ...(y.ticks ?? []).map(([, name]) => ruler.font(11).width(name))));
  const columns = (x.ticks?.length ?? 0) * (layers.some((layer) => layer.mark === "cells") ? 17 : 0);
  return names + Math.max(names ? 170 : 205, columns + 20);
}

export class ChartDrawing {
  constructor(chart, panels, room, ramp) {
    Object.assign(this, { chart, ramp, colours: new Map(chart.colours), layers: null });
    const least = Math.max(0, ...panels.map(leastWidthOf));
    const most = Math.max(1, Math.min(4, Math.floor(room / least)));
    const across = Math.ceil(panels.length / Math.ceil(panels.length / most)) || 1;
    // Only a grid of cells is so wide that it has to scroll.
    const isWide = panels.some(
      (panel) => panel.layers.some((layer) => layer.mark === "cells") && panel.x.ticks?.length > 10,
    );
    const width = isWide ? Math.max(room, least) : Math.min(room, across * Math.max(620, 2 * least));
    const step = (width + PANEL_GAP) / across;
    const usual = panels[0]?.axes === false ? 0.8 * NETWORK_WIDTH : Math.max(130, Math.min(250, 0.48 * step));
    const height = chart.height ?? usual;
    this.frames = panels.map((panel) => new PanelFrame(ruler, panel, step - PANEL_GAP, height));
    let top = this.#flowKey(width);
    for (let first = 0; first < panels.length; first += across) {
      const row = this.frames.slice(first, first + across);
      const [head, plotHeight] = ["top", "plotHeight"].map((part) =>
        Math.max(...row.map((frame) => frame[part])),
      );
      row.forEach((frame, column) =>
        frame.place(column * step, top, { head, plotHeight, indent: frame.left }),
      );
      top = Math.max(...row.map((frame) => frame.whole.bottom)) + PANEL_GAP;
    }
    this.pen = new SvgPen(Math.floor(width), Math.ceil(Math.max(1, top - PANEL_GAP + 2)));
  }

  // Measuring is quick, and drawing waits until the chart is about to be seen.
  paint() {
    if (this.layers) return;
    const { pen } = this;
    this.#drawKey();
    this.layers = this.frames.flatMap((frame) => {
      frame.draw(pen, this.colours);
      const layers = frame.panel.layers.map((layer) => new Marks(frame, layer, this.colours, this.ramp));
      const { left, top, width, height } = frame.plot;
      pen.within(box(left - 7, top - 7, width + 14, height + 14), () => {
        for (const marks of layers) marks.group = pen.inGroup({}, () => marks.draw(pen));
        frame.overlay = pen.inGroup({ class: "selected" });
      });
      const taken = [];
      for (const marks of layers) marks.drawLabels(pen, taken);
      return layers;
    });
  }

  // Bring the selected marks to the front, and let the others of their layers fade.
  highlight(selection) {
    const { pen } = this;
    for (const frame of this.frames) {
      pen.inGroup(fill(frame.overlay), () => {
        const { geneCluster } = frame.panel;
        const isWhole = selection?.axis === "genes" && geneCluster > 0 && selection.cluster === geneCluster;
        if (isWhole && this.frames.length > 1) pen.outline(frame.plot, ACCENT, 2);
        for (const marks of this.layers.filter((one) => one.frame === frame)) {
          const selected = selectedAmong(marks, selection);
          marks.selected = selected.length < marks.drawn.length ? selected : [];
          marks.group.setAttribute("opacity", marks.selected.length && !marks.isBoxed ? 0.3 : 1);
          if (marks.selected.length) marks.drawSelected(pen, marks.selected);
        }
      });
    }
  }

  // Give each entry of the key its box, and return the height of all.
  #flowKey(width) {
    const { valueRange, valueLabel, keys } = this.chart;
    const groups = [...this.colours]
      .filter(([text]) => text)
      .map(([text, colour]) => ({ text, colours: [colour] }));
    let [x, line] = [valueRange ? ruler.font(11).width(valueLabel) + KEY_BAR + 90 : 0, 0];
    this.keys = (keys ?? (groups.length > MOST_CHART_KEYS ? [] : groups)).map(({ text, colours }) => {
      const [bar, name] = [
        colours.length > 1 ? 40 : 10 * colours.length,
        ruler.font(11).fitted(text, width - 60),
      ];
      const length = bar + ruler.width(name) + 16;
      if (x && x + length > width + 8) [x, line] = [0, line + 1];
      x += length;
      return { ...box(x - length + 4, line * KEY_LINE, length - 6, KEY_LINE), text, name, colours, bar };
    });
    return x ? KEY_LINE * (line + 1) + 2 : 0;
  }

  #drawKey() {
    const { pen } = this;
    const { valueRange, valueLabel } = this.chart;
    const strip = (left, top, width, colourAt) => {
      for (let x = 0; x < width; x += width > 10 ? 2 : 10)
        pen.fill(box(left + x, top + 3, width - x, 10), colourAt(x / width));
    };
    pen.font(11).inGroup({ class: "key" }, () => {
      for (const { left, top, name, colours, bar } of this.keys) {
        strip(left, top, bar, (share) => colourAlong(colours, share));
        pen.text(name, left + bar + (bar && 4), top + 8);
      }
      if (!valueRange) return;
      const [[low, high], left] = [valueRange, pen.width(valueLabel) + 42];
      pen.text(valueLabel, 4, 8);
      strip(left, 0, KEY_BAR, (share) =>
        colourAlong(this.ramp, ((low + share * (high - low)) / high + 1) / 2),
      );
      pen.text(short(low), left - 4, 8, FAINT, "right");
      pen.text(short(high), left + KEY_BAR + 4, 8, FAINT);
    });
  }
}
