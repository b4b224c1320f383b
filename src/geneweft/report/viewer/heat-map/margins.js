// The trees and tracks around the cells. `upright` is true for the genes' side.

import { runsOf } from "./axis.js";
import { BELOW_COMBS } from "./dendrogram.js";
import { TRACK_PITCH } from "./layout.js";
import { FAINT, box, inkOn } from "./pen.js";

const BRANCH_COLOUR = "#56616f";
const COMB_COLOUR = "#b4bbc5";
const TREE_INSET = 3;

// The places of the branch whose line is nearest to a point. A fork's own line wins where a stem meets it.
export function branchNear(axis, area, upright, x, y) {
  let nearest = null;
  axis.tree.trace(axis.tree.roots, axis, (place, height, otherPlace, otherHeight, fork, isStem) => {
    const line = lineBox(axis, area, upright, 1, place, height, otherPlace, otherHeight);
    const away = Math.hypot(
      Math.max(line.left - x, x - line.right, 0),
      Math.max(line.top - y, y - line.bottom, 0),
    );
    const aside = Math.abs(upright ? line.left + 0.5 - x : line.top + 0.5 - y);
    const distance = away + (isStem ? 0.25 : Math.min(0.2, aside / 5));
    if (!nearest || distance <= nearest.distance) nearest = { distance, fork };
  });
  return nearest && axis.tree.branch(nearest.fork);
}

export function drawTrees(pen, axis, area, upright) {
  axis.tree.fit(axis);
  if (axis.tree.isForest) rule(pen, axis, area, upright, COMB_COLOUR, 1, (line) => traceCombs(axis, line));
  drawBranches(pen, axis, axis.tree.roots, area, upright, BRANCH_COLOUR, 1);
}

export function drawBranches(pen, axis, roots, area, upright, colour, width) {
  rule(pen, axis, area, upright, colour, width, (line) => axis.tree.trace(roots, axis, line));
}

// Lines that gather the clusters' trees, by pattern first where there are patterns. They have no heights.
function traceCombs(axis, line) {
  const teeth = axis.tree.tips(axis);
  const comb = (points, height) => {
    for (const point of points) line(point.place, height, point.place, point.height);
    line(points[0].place, height, points.at(-1).place, height);
    return { place: (points[0].place + points.at(-1).place) / 2, height };
  };
  const patterns = axis.tracks.find((track) => track.kind === "pattern")?.codes;
  if (!teeth.length) return;
  if (!patterns) return comb(teeth, 1);
  const groups = runsOf(teeth.length, (tooth) => patterns[axis.order[Math.floor(teeth[tooth].place)]]);
  comb(
    groups.map(({ start, end }) => comb(teeth.slice(start, end), (1 + BELOW_COMBS) / 2)),
    1,
  );
}

// Draw the lines that `trace` gives.
function rule(pen, axis, area, upright, colour, width, trace) {
  pen.within(area, () => trace((...line) => pen.fill(lineBox(axis, area, upright, width, ...line), colour)));
}

// The pixels of a line from a place and a height to a later place or a lower height.
function lineBox(axis, area, upright, width, place, height, otherPlace, otherHeight) {
  const crisp = (pixel) => Math.round(Math.max(-9, Math.min(9999, pixel))) + 0.5 - width / 2;
  const depth = (upright ? area.width : area.height) - TREE_INSET;
  const base = (upright ? area.right : area.bottom) - 1;
  const [along, across] = [crisp(axis.pixelOf(place)), crisp(base - height * depth)];
  const length = crisp(axis.pixelOf(otherPlace)) - along + width;
  const reach = crisp(base - otherHeight * depth) - across + width;
  return upright ? box(across, along, reach, length) : box(along, across, length, reach);
}

export function drawTracks(pen, axis, area, upright) {
  axis.tracks.forEach((track, index) => {
    const at = (upright ? area.left : area.top) + index * TRACK_PITCH;
    const breadth = TRACK_PITCH - 2;
    const blocks = runsOf(
      Math.ceil(axis.length),
      (pixel) => track.codes[axis.itemAt(axis.offset + pixel + 0.5)],
    );
    pen.font(9, true);
    for (const { label: code, start, end } of blocks) {
      const [from, length] = [axis.offset + start, end - start];
      pen.fill(
        upright ? box(at, from, breadth, length) : box(from, at, length, breadth),
        track.colours[code],
      );
      if (code && length > 11 && track.kind !== "quantity") {
        const { levels, numbers } = track;
        nameBlock(
          pen,
          numbers && (upright || pen.width(levels[code]) + 8 > length) ? String(numbers[code]) : levels[code],
          inkOn(track.colours[code]),
          at + breadth / 2,
          from,
          length,
          upright,
        );
      }
    }
    pen.font(11);
    if (upright) pen.uprightText(pen.fitted(track.name, 110), at + breadth / 2, area.bottom + 5, FAINT);
    else pen.text(pen.fitted(track.name, area.room), area.right + 8, at + breadth / 2, FAINT);
  });
}

function nameBlock(pen, name, ink, across, from, length, upright) {
  const [width, along] = [pen.width(name), from + length / 2];
  if (upright && width < TRACK_PITCH - 2) pen.text(name, across, along + 0.5, ink, "center");
  else if (width + 8 > length) return;
  else if (upright) pen.uprightText(name, across + 0.5, along, ink, "center");
  else pen.text(name, along, across + 0.5, ink, "center");
}

// White lines between the runs that are large enough to spare them.
export function drawBorders(pen, axis, runs, cells, upright) {
  const isRoomy = (run) => (run.end - run.start) * axis.pitch > 10;
  runs.forEach((run, index) => {
    if (run.start <= axis.from || run.start >= axis.to || !isRoomy(run) || !isRoomy(runs[index - 1])) return;
    const at = Math.round(axis.pixelOf(run.start));
    pen.fill(
      upright ? box(cells.left, at, cells.width, 1) : box(at - 1, cells.top, 2, cells.height),
      "#ffffff",
    );
  });
}
