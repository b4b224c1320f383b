// Where each part of the heat map lies on the canvas.

import { LARGEST_CELL } from "./axis.js";
import { showsNames } from "./labels.js";
import { flowLegend } from "./legend.js";
import { box } from "./pen.js";

export const TRACK_PITCH = 16;
const EDGE = 12;
const NARROW = 640;
const SOME_NAMES = 300;

export function layOut(viewer, pen, width, tallest) {
  const { genes, columns: samples } = viewer;
  const narrow = width < NARROW;
  const overviewWidth = narrow ? 14 : 40;
  const treeWidth = genes.tree ? (narrow ? 36 : 96) : 0;
  const treeLeft = EDGE + overviewWidth + (narrow ? 6 : 14);
  const left = treeLeft + treeWidth + genes.tracks.length * TRACK_PITCH + 2;
  const wordy =
    genes.descriptions ||
    genes.cards.some((card) => card.name || card.terms.length || card.highlights.length);
  const labelsWidth = narrow ? 92 : wordy ? Math.min(290, 0.29 * width) : 170;
  const cellsWidth = Math.max(
    40,
    Math.min(width - EDGE - labelsWidth - left, samples.count * 2 * LARGEST_CELL),
  );

  const treeHeight = samples.tree ? 56 : 0;
  const top = EDGE + treeHeight + samples.tracks.length * TRACK_PITCH + 2;
  pen.font(11);
  Object.assign(samples, { offset: left, length: cellsWidth });
  const named = showsNames(samples) ? samples.shortNames.slice(0, SOME_NAMES) : [""];
  const names = [...named, ...genes.tracks.map((track) => track.name)];
  const namesHeight = Math.min(110, Math.max(...names.map((name) => pen.width(name)))) + 14;
  const legend = flowLegend(viewer, pen, EDGE, width - EDGE);
  const room = Math.max(260, tallest - top - namesHeight - legend.height - EDGE);
  const cells = box(left, top, cellsWidth, Math.round(Math.min(room, genes.count * LARGEST_CELL)));

  Object.assign(genes, { offset: cells.top, length: cells.height });
  return {
    width,
    height: Math.ceil(cells.bottom + namesHeight + legend.height + EDGE),
    cells,
    legend: { ...legend, top: cells.bottom + namesHeight },
    overview: box(EDGE, top, overviewWidth, cells.height),
    geneTree: box(treeLeft, top, treeWidth, cells.height),
    geneTracks: box(treeLeft + treeWidth + 2, top, genes.tracks.length * TRACK_PITCH, cells.height),
    geneLabels: box(cells.right, top, width - EDGE - cells.right, cells.height),
    sampleTree: box(left, EDGE, cells.width, treeHeight),
    sampleTracks: {
      ...box(left, EDGE + treeHeight + 2, cells.width, samples.tracks.length * TRACK_PITCH),
      room: labelsWidth - 8,
    },
    sampleLabels: box(left, cells.bottom, cells.width, namesHeight),
  };
}
