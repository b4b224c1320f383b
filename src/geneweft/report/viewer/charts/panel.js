// One panel of a chart: its title and axes, measured for a width. See model/charts.py.

import { FAINT, INK, box } from "../heat-map/pen.js";
import { pixelsOf, ticksOf, withRoom } from "./scales.js";

const TEXT_LINE = 15;
const SINE_OF_SLANT = 0.71;
const GUIDE_COLOUR = "#c4c8cd";

export class PanelFrame {
  // `usualHeight` is that of the marks' box, unless named rows need another.
  constructor(pen, panel, width, usualHeight) {
    Object.assign(this, { panel, width });
    const { x, y, axes = true } = panel;
    const isGrid = (this.isGrid = panel.layers.some((layer) => layer.mark === "cells"));
    const hasRows = isGrid || panel.layers.some((layer) => layer.mark === "bars");
    const rowCount = y.ticks?.length ?? 0;
    const least = hasRows && rowCount ? Math.min(usualHeight, 34 * rowCount) : usualHeight;
    this.plotHeight = Math.max(least, Math.min(1600, rowCount * (isGrid ? 21 : 17)));
    const widest = (names) => Math.max(0, ...names.map((name) => pen.width(name)));
    const named = (ticks, room) =>
      pen.toldApart(
        ticks.map(([, name]) => name),
        room,
      );

    pen.font(11);
    this.yTicks = ticksOf(y, this.plotHeight / 28);
    this.yNames = named(this.yTicks, 0.5 * width);
    this.left = Math.max(widest(this.yNames) + 9 + (panel.yLabel ? 17 : 0), panel.rowsBelow?.length ? 34 : 0);
    this.xTicks = ticksOf(x, (width - this.left) / 45);
    this.xNames = named(this.xTicks, Infinity);
    const places = this.xTicks.map(([at]) => pixelsOf(x, this.left, width - 10)(at));
    const fitting = withRoom(
      places,
      this.xNames.map((name) => pen.width(name) + 5),
    );
    this.isSlanted =
      !x.mayThin &&
      fitting.length < places.length &&
      this.xNames.some((name) => Number.isNaN(+name.replace("−", "-")));
    this.foot = TEXT_LINE + 6;
    if (this.isSlanted) {
      this.xNames = named(this.xTicks, Math.min(140, 0.85 * usualHeight));
      this.foot = SINE_OF_SLANT * widest(this.xNames) + TEXT_LINE + 2;
      this.left = Math.max(
        this.left,
        SINE_OF_SLANT * pen.width(this.xNames[0]) - (places[0] - this.left) + 4,
      );
    }
    this.bottom = this.foot + TEXT_LINE * (Boolean(panel.xLabel) + (panel.rowsBelow?.length ?? 0));
    if (!axes) this.left = this.bottom = 6;
    pen.font(12, true);
    this.title = (panel.title ?? "").split("\n").flatMap((line) => twoLines(pen, line, width - 8));
    this.top = TEXT_LINE * this.title.length + 8;
  }

  // Take a place, with the margins that a row of panels shares.
  place(left, top, { head, indent, plotHeight }) {
    this.whole = box(left, top, this.width, head + plotHeight + this.bottom);
    this.plot = box(left + indent, top + head, this.width - indent - 10, plotHeight);
    this.x = pixelsOf(this.panel.x, this.plot.left, this.plot.right);
    this.y = pixelsOf(this.panel.y, this.plot.bottom, this.plot.top);
  }

  draw(pen, colours) {
    const { panel, plot, x, y } = this;
    this.title.forEach((line, row) =>
      pen.font(12, true).text(line, this.whole.left + 4, this.whole.top + 8 + row * TEXT_LINE),
    );
    const guides = [
      ...(panel.xGuides ?? [])
        .filter((at) => x(at) >= plot.left && x(at) <= plot.right)
        .map((at) => `M${x(at)} ${plot.top}V${plot.bottom}`),
      ...(panel.yGuides ?? [])
        .filter((at) => y(at) >= plot.top && y(at) <= plot.bottom)
        .map((at) => `M${plot.left} ${y(at)}H${plot.right}`),
    ];
    if (guides.length) pen.stroke(guides.join(""), GUIDE_COLOUR, 1, { "stroke-dasharray": "4 3" });
    if (panel.axes === false) return;
    pen.font(11);
    this.#drawTicks(pen);
    const middle = (plot.left + plot.right) / 2;
    pen.text(
      pen.fitted(panel.xLabel ?? "", plot.width + 20),
      middle,
      plot.bottom + this.foot + 6,
      FAINT,
      "center",
    );
    const label = pen.fitted(panel.yLabel ?? "", plot.height + 16);
    pen.uprightText(label, this.whole.left + 8, (plot.top + plot.bottom) / 2, FAINT, "center");
    if (panel.rowsBelow?.length) pen.text(panel.rowsLabel, plot.left - 30, plot.bottom + this.foot + 6, FAINT);
    panel.rowsBelow?.forEach(({ group, places, labels }, row) => {
      const at = plot.bottom + this.bottom - TEXT_LINE * (panel.rowsBelow.length - row - 0.5);
      if (colours.has(group)) pen.fill(box(plot.left - 30, at - 4, 9, 9), colours.get(group));
      else pen.text(pen.fitted(group, this.left - 14), plot.left - 14, at, FAINT, "right");
      labels.forEach((text, index) => pen.text(text, x(places[index]), at, FAINT, "center"));
    });
  }

  #drawTicks(pen) {
    const { plot, xNames, yNames } = this;
    const [xs, ys] = [this.xTicks.map(([at]) => this.x(at)), this.yTicks.map(([at]) => this.y(at))];
    const inkOf = (scale) => (scale.ticks ? INK : FAINT);
    let rules = `M${plot.left} ${plot.top}V${plot.bottom}H${plot.right}`;
    pen.inGroup({ class: "x-ticks" }, () => {
      for (const tick of withRoom(
        xs,
        xNames.map((name) => (this.isSlanted ? 14 : pen.width(name) + 4)),
      )) {
        rules += `M${xs[tick]} ${plot.bottom}v3`;
        if (this.isSlanted)
          pen.text(xNames[tick], xs[tick], plot.bottom + 8, inkOf(this.panel.x), "right", -45);
        else pen.text(xNames[tick], xs[tick], plot.bottom + 12, inkOf(this.panel.x), "center");
      }
    });
    pen.inGroup({ class: "y-ticks" }, () => {
      for (const tick of withRoom(
        ys,
        yNames.map(() => 12),
      )) {
        rules += `M${plot.left} ${ys[tick]}h-3`;
        pen.text(yNames[tick], plot.left - 6, ys[tick], inkOf(this.panel.y), "right");
      }
    });
    if (!this.isGrid) pen.stroke(rules, "#a9b1bc", 1);
  }
}

function twoLines(pen, text, room) {
  if (pen.width(text) <= room) return text ? [text] : [];
  const head = pen.fitted(text, room).match(/^.*[ _-]/)?.[0] ?? "";
  return [head, pen.fitted(text.slice(head.length), room)].filter(Boolean);
}
