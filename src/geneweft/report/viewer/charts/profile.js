// The values of one gene, or the mean of several, as a chart: across the design, against a column of
// the sheet, or sample by sample.

import { runsOf } from "../heat-map/axis.js";
import { levelOf } from "../heat-map/legend.js";
import { GroupMeans } from "../heat-map/matrix.js";
import { INK } from "../heat-map/pen.js";
import { scaleAround } from "./scales.js";

const MOST_NAMED_SAMPLES = 12;
const MOST_PROFILE_CELLS = 2e6;

// The [value, text] of each way to lay the samples out. A track goes by its index.
export function layoutsOf({ content }) {
  const tracks = content.samples.tracks.map((track, index) => [String(index), track.name]);
  const design = content.course ? [["design", content.course.isTimed ? "time" : "condition"]] : [];
  return [...design, ...tracks, ["samples", `each ${content.samples.noun}`]];
}

// By the design if there is one; else by the trait that a cluster goes with, or by the groups of samples.
export function usualLayout({ content }, card) {
  const { tracks } = content.samples;
  const isCohort = content.kind === "cohort";
  const index = [
    tracks.findIndex((track) => track.name === card?.trait),
    isCohort ? tracks.findIndex((track) => track.kind === "cluster") : -1,
  ].find((found) => found >= 0);
  if (content.course && !(isCohort && index !== undefined)) return "design";
  return String(index ?? "samples");
}

export function profileChart(
  viewer,
  rows,
  { layout, colour, show = viewer.show, height = 105, geneCluster },
) {
  // An even sample of a very large cluster has the same mean, to the eye.
  const stride = Math.ceil((rows.length * viewer.matrix.width) / MOST_PROFILE_CELLS);
  const some = rows.filter((_, index) => index % stride === 0);
  const summary = (source) => meansAndSpreads(source, some, show);
  const { tracks } = viewer.content.samples;
  const parts =
    layout === "design"
      ? acrossDesign(viewer, summary)
      : layout === "samples"
        ? bySample(viewer, summary)
        : againstTrack(viewer, summary, tracks[layout]);
  const { colours = [], ...panel } = parts;
  const y = scaleAround(...panel.layers.flatMap((layer) => [layer.y, layer.y2 ?? []]));
  const yLabel = viewer.content.shading.shows[show].label;
  return {
    height,
    colours: [["", colour], ...colours],
    panels: [{ ...panel, y, yLabel, yGuides: [0], geneCluster }],
  };
}

function meansAndSpreads(source, rows, show) {
  const { width } = source;
  const [shown, counts, means, squares] = [0, 0, 0, 0].map(() => new Float64Array(width));
  for (const row of rows) {
    source.shownRow(row, show, shown);
    for (let c = 0; c < width; c++) {
      if (Number.isNaN(shown[c])) continue;
      const step = shown[c] - means[c];
      means[c] += step / ++counts[c];
      squares[c] += step * (shown[c] - means[c]);
    }
  }
  return {
    means: means.map((mean, c) => (counts[c] ? mean : NaN)),
    spreads: squares.map((sum, c) => Math.sqrt(sum / Math.max(1, counts[c] - 1))),
  };
}

// A line through means, over a band of one standard deviation between the genes.
function lineAndBand({ means, spreads }, columns) {
  const edge = (side) => means.map((mean, at) => mean + side * spreads[at]);
  return [
    { mark: "band", ...columns, y: edge(-1), y2: edge(1) },
    { mark: "lines", ...columns, y: means },
  ];
}

function sampleDots({ matrix, content }, summary, xOf, more = {}) {
  const samples = Array.from(matrix.samples);
  const name = samples.map((sample) => content.samples.names[sample]);
  const diameter = Math.max(2.6, Math.min(6, 40 / Math.sqrt(samples.length)));
  const columns = Object.entries(more).map(([column, cellOf]) => [column, samples.map(cellOf)]);
  return {
    mark: "points",
    x: samples.map(xOf),
    y: summary(matrix).means,
    name,
    diameter,
    ...Object.fromEntries(columns),
  };
}

function acrossDesign(viewer, summary) {
  const { course } = viewer.content;
  const { codes, places, lines, ticks, colours } = course;
  const groupOf = (point) => colours[lines[point]]?.[0] ?? "";
  const columns = { x: places, line: lines, name: course.names, group: Array.from(lines.keys(), groupOf) };
  const layers = lineAndBand(summary(new GroupMeans(viewer.matrix, course)), columns);
  const dots = sampleDots(viewer, summary, (sample) => places[codes[sample]], {
    group: (sample) => groupOf(codes[sample]),
  });
  if (codes.length > places.length) layers.push({ ...dots, diameter: 0.8 * dots.diameter });
  const room = course.isTimed ? [] : [-0.2, ticks.length - 0.8];
  return {
    layers,
    colours,
    x: { ...scaleAround(places, room), ticks, mayThin: course.isTimed },
    xLabel: course.label,
  };
}

function againstTrack(viewer, summary, track) {
  const notes = [[track.name, Array.from(viewer.matrix.samples, (sample) => levelOf(track, sample))]];
  if (track.kind === "quantity") {
    const dots = sampleDots(viewer, summary, (sample) => track.values[sample]);
    return { layers: [dots], x: { ...scaleAround(dots.x), ticks: track.ticks }, xLabel: track.name };
  }
  const { codes } = track;
  const jitter = (sample) => 0.5 * (((sample * 0.618034) % 1) - 0.5);
  const dots = sampleDots(
    viewer,
    summary,
    (sample) => (codes[sample] ? codes[sample] + jitter(sample) : NaN),
    { colour: (sample) => track.colours[codes[sample]] },
  );
  const { means } = summary(new GroupMeans(viewer.matrix, { codes, names: track.levels }));
  const beside = (side) => means.map((_, code) => (code ? code + 0.33 * side : NaN));
  const bars = {
    mark: "segments",
    x: beside(-1),
    x2: beside(1),
    y: means.with(0, NaN),
    y2: means.with(0, NaN),
    colour: track.levels.map(() => INK),
  };
  const ticks = track.levels
    .map((level, code) => [code, track.numbers ? String(track.numbers[code]) : level])
    .slice(1);
  return {
    layers: [{ ...dots, notes }, bars],
    x: { start: 0.4, end: ticks.length + 0.6, ticks },
    xLabel: track.name,
  };
}

function bySample({ matrix, samples }, summary) {
  const order = Array.from(samples.order);
  const { means, spreads } = summary(matrix);
  const inOrder = (values) => order.map((sample) => values[matrix.columnOf[sample]]);
  const runs = runsOf(order.length, (place) => samples.groups[order[place]]);
  const columns = {
    x: [...order.keys()],
    line: order.map((sample) => samples.groups[sample]),
    name: order.map((sample) => samples.names[sample]),
  };
  const ticks =
    order.length <= MOST_NAMED_SAMPLES
      ? order.map((sample, place) => [place, samples.shortNames[sample]])
      : runs
          .map(({ label, start, end }) => [(start + end - 1) / 2, samples.groupNames[label] ?? ""])
          .filter(([, name]) => name);
  const layers = lineAndBand({ means: inOrder(means), spreads: inOrder(spreads) }, columns);
  return {
    layers,
    x: { start: -0.5, end: order.length - 0.5, ticks },
    xLabel: ticks.length ? "" : `${samples.noun}s, as in the heat map`,
  };
}
