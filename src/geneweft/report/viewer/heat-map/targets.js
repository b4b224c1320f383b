// What lies under the pointer: the words to show for it, and what a click on it does.

import { el, fact } from "../dom.js";
import { counted, short } from "../words.js";
import { showsNames } from "./labels.js";
import { TRACK_PITCH } from "./layout.js";
import { levelOf } from "./legend.js";
import { branchNear } from "./margins.js";
import { isInside } from "./pen.js";

export function targetAt(map, x, y) {
  const { viewer, layout } = map;
  const { genes, columns } = viewer;
  const at = (area) => isInside(layout[area], x, y);
  const [row, column] = [genes.itemAt(y), columns.itemAt(x)];
  const selectRow = () => viewer.select({ rows: [row] });
  if (at("cells")) return { words: cellWords(viewer, row, column), click: selectRow };
  if (at("geneTree")) return branchTarget(viewer, "genes", branchNear(genes, layout.geneTree, true, x, y));
  if (at("sampleTree"))
    return branchTarget(viewer, "samples", branchNear(columns, layout.sampleTree, false, x, y));
  if (at("geneTracks")) {
    return levelTarget(
      viewer,
      "genes",
      genes.tracks[Math.floor((x - layout.geneTracks.left) / TRACK_PITCH)],
      row,
    );
  }
  const track = columns.tracks[Math.floor((y - layout.sampleTracks.top) / TRACK_PITCH)];
  if (at("sampleTracks") && columns === viewer.samples && track.kind !== "quantity") {
    return { ...levelTarget(viewer, "samples", track, column), words: columnWords(columns, column) };
  }
  if (at("sampleTracks") || at("sampleLabels")) {
    return { words: columnWords(columns, column), click: () => viewer.select(ofColumn(viewer, column)) };
  }
  if (at("geneLabels") && showsNames(genes)) return { words: geneWords(viewer, row), click: selectRow };
  const callout = map.callouts.find((area) => isInside(area, x, y));
  return callout ? clusterTarget(viewer, "genes", callout.number) : null;
}

// The selection of a column's sample, or of the samples that it is the mean of.
export function ofColumn({ columns, samples }, column) {
  if (columns === samples) return { axis: "samples", rows: [column] };
  return { axis: "samples", title: columns.names[column], rows: withCode(columns.codes, column) };
}

export function geneWords({ content }, row) {
  const { names, symbols, descriptions } = content.genes;
  const id = el("span", { class: "gene" }, names[row]);
  const heading = symbols?.[row] ? [el("b", {}, symbols[row]), " ", id] : el("b", {}, id);
  return [heading, descriptions?.[row] ? el("p", { class: "clamped" }, descriptions[row]) : null];
}

export function cellWords(viewer, row, column) {
  const { genes, columns, matrix, source } = viewer;
  const shown = source.shownRow(row, viewer.show, [])[source.columnOf[column]];
  const tracks = genes.tracks.toReversed().map((track) => fact(track.name, levelOf(track, row)));
  const named = fact(columns.noun, columns.names[column], "sample");
  if (source !== matrix) {
    return [
      geneWords(viewer, row),
      named,
      fact("mean", Number.isNaN(shown) ? "missing" : short(shown), "value"),
      tracks,
    ];
  }
  const value = matrix.value(row, matrix.columnOf[column]);
  const isDerived = (viewer.show !== "values" || matrix.logOffset !== null) && !Number.isNaN(value);
  const digits = Number.isNaN(value)
    ? "missing"
    : String(Number.isInteger(value) ? value : +value.toPrecision(10));
  return [
    geneWords(viewer, row),
    named,
    fact(matrix.rounded ? "value (rounded)" : "value", digits, "value"),
    isDerived && fact("shown as", short(shown)),
    tracks,
  ];
}

function columnWords(columns, column) {
  return [
    el("b", {}, columns.names[column]),
    columns.tracks.map((track) => fact(track.name, levelOf(track, column))),
  ];
}

function withCode(codes, code) {
  return [...codes.keys()].filter((item) => codes[item] === code);
}

function branchTarget(viewer, axis, places) {
  if (!places) return null;
  const size = places.end - places.start;
  return {
    words: [el("b", {}, `Branch of ${counted(size, viewer[axis].noun)}`), el("p", {}, "Click to select it.")],
    places: axis === "genes" && places,
    click() {
      if (axis === "samples" && size > 1) viewer.samples.show(places.start, places.end);
      viewer.select({ axis, title: "Branch", rows: viewer[axis].itemsIn(places) });
    },
  };
}

function clusterTarget(viewer, axis, number) {
  const card = viewer.cards[axis].get(number);
  const lines = card && [
    counted(card.size, viewer[axis].noun),
    ...card.highlights,
    ...card.terms.map(({ name }) => name),
  ];
  return {
    words: [
      el("b", {}, viewer.clusterTitle(axis, number)),
      lines?.slice(0, 4).map((line) => el("p", {}, line)),
    ],
    click: () => viewer.select(viewer.ofCluster(axis, number)),
  };
}

function levelTarget(viewer, axis, track, item) {
  if (track.kind === "cluster") return clusterTarget(viewer, axis, viewer[axis].labels[item]);
  const title = `${track.name}: ${levelOf(track, item)}`;
  const click = () => viewer.select({ axis, title, rows: withCode(track.codes, track.codes[item]) });
  return { words: el("b", {}, title), click };
}
