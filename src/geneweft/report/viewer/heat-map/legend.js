// The colour bar and the keys of the tracks. They are on the canvas, so that a saved image has them.

import { FAINT, box, colourAlong } from "./pen.js";
import { cellText, short } from "../words.js";

const LEGEND_LINE = 18;
const BAR_WIDTH = 150;
const MOST_KEYS = 14;

// The { text, colours } that explain a track; none if its levels are too many.
export function keysOf(track) {
  const missing = track.codes.includes(0)
    ? [{ text: track.levels[0] || "missing", colours: [track.colours[0]] }]
    : [];
  if (track.kind === "quantity") {
    return [
      { text: `${track.levels[1]} to ${track.levels.at(-1)}`, colours: track.colours.slice(1) },
      ...missing,
    ];
  }
  if (track.levels.length > MOST_KEYS) return [];
  return [
    ...track.levels.map((text, code) => ({ text, colours: [track.colours[code]] })).slice(1),
    ...missing,
  ];
}

// An item's level or number, in the sheet's words.
export function levelOf(track, item) {
  const { dates, values, levels, codes } = track;
  return (dates?.[item] ?? (values ? cellText(values[item]) : levels[codes[item]])) || "missing";
}

function keyWidth(colours) {
  return colours ? (colours.length > 1 ? 44 : 15) : 0;
}

export function flowLegend(viewer, pen, left, right) {
  const bar = Math.max(
    BAR_WIDTH + 80 * viewer.content.shading.hasMissing,
    pen.font(11, true).width(viewer.caption),
  );
  const besideBar = right - left - bar > 300;
  const start = besideBar ? left + bar + 28 : left;
  const tracks = [
    ...viewer.columns.tracks,
    ...viewer.genes.tracks.filter((track) => track.kind === "category"),
  ];
  const entries = [];
  let [x, line] = [start, besideBar ? 0 : 3];
  for (const track of tracks.filter((one) => keysOf(one).length)) {
    const items = [{ text: track.name }, ...keysOf(track)];
    for (const item of items) {
      item.text = pen.font(11, !item.colours).fitted(item.text, 170);
      item.width = keyWidth(item.colours) + pen.width(item.text) + 9;
    }
    const whole = items.reduce((sum, item) => sum + item.width, 0);
    for (const item of items) {
      if (x > start && x + (item.colours ? item.width : whole) > right) [x, line] = [start, line + 1];
      entries.push({ ...item, x, line });
      x += item.width;
    }
    x += 14;
  }
  return { left, entries, height: LEGEND_LINE * Math.max(3, entries.length ? line + 1 : 0) };
}

export function drawLegend(viewer, pen, { left, top, entries }) {
  const middle = (line) => top + (line + 0.5) * LEGEND_LINE;
  const [low, high] = viewer.limits;
  pen.font(11, true).text(viewer.caption, left, middle(0));
  drawKey(pen, box(left, middle(1) - 6, BAR_WIDTH, 11), viewer.ramp.stops);
  pen.font(11).text(short(low), left, middle(1.9), FAINT);
  pen.text(short((low + high) / 2), left + BAR_WIDTH / 2, middle(1.9), FAINT, "center");
  pen.text(short(high), left + BAR_WIDTH, middle(1.9), FAINT, "right");
  if (viewer.content.shading.hasMissing) {
    pen.fill(box(left + BAR_WIDTH + 14, middle(1) - 6, 11, 11), viewer.ramp.missing);
    pen.text("missing", left + BAR_WIDTH + 29, middle(1), FAINT);
  }
  for (const { text, colours, x, line } of entries) {
    if (colours) drawKey(pen, box(x, middle(line) - 6, keyWidth(colours) - 4, 11), colours);
    pen.font(11, !colours).text(text, x + keyWidth(colours), middle(line));
  }
}

// Each step of colour lies under the next, which leaves no hairlines.
function drawKey(pen, area, stops) {
  const steps = stops.length > 1 ? 40 : 1;
  for (let step = 0; step < steps; step++) {
    const left = Math.round(area.left + (area.width * step) / steps);
    pen.fill(
      box(left, area.top, area.right - left, area.height),
      colourAlong(stops, step / (steps - 1) || 0),
    );
  }
}
