// The samples on their principal components, coloured by any track.

import { el, menu } from "../dom.js";
import { keysOf, levelOf } from "../heat-map/legend.js";
import { chartView, saveButton } from "./chart.js";
import { scaleAround } from "./scales.js";

const MOST_NAMED = 16;
const NO_COLOUR = "#b4bbc5"; // a track's own colour for gaps is too pale for a dot

export function pcaFigure(report) {
  const { pca, samples } = report.content;
  const state = { track: 0, pair: "0,1" };
  const describe = () => scatter(pca, samples, samples.tracks[state.track], state.pair.split(","));
  const view = chartView(report, describe, { label: "The samples on two principal components" });
  const change = (name) => (value) => {
    state[name] = value;
    view.redraw();
  };
  const pairs = pca.scores.flatMap((_, b) =>
    pca.scores.slice(0, b).map((_, a) => [`${a},${b}`, `PC${a + 1} and PC${b + 1}`]),
  );
  const tracks = samples.tracks.map((track, index) => [index, track.name]);
  const controls = [
    pairs.length > 1 && menu("Axes", pairs, state.pair, change("pair")),
    tracks.length > 1 && menu("Colour by", tracks, 0, change("track")),
  ];
  return el(
    "figure",
    { class: "card", "data-name": "sample_pca" },
    el(
      "h3",
      {},
      el("span", {}, "Principal components"),
      saveButton(view, "sample_pca", "Principal components"),
    ),
    el("div", { class: "toolbar" }, controls),
    view,
    el("figcaption", {}, `Each dot is a ${samples.noun}; those that lie close together are alike.`),
  );
}

function scatter({ scores, variance }, { names, shortNames }, chosen, [across, up]) {
  const title = (k) =>
    `PC${+k + 1}${variance[k] == null ? "" : ` (${Math.round(100 * variance[k])}% of the variance)`}`;
  const track = chosen && { ...chosen, colours: chosen.colours.with(0, NO_COLOUR) };
  const dots = {
    mark: "points",
    x: scores[across],
    y: scores[up],
    sample: names,
    label: names.length <= MOST_NAMED && shortNames,
    colour: track && Array.from(track.codes, (code) => track.colours[code]),
    group: track && names.map((_, item) => levelOf(track, item)),
  };
  const panel = {
    layers: [dots],
    x: scaleAround(dots.x),
    y: scaleAround(dots.y),
    xLabel: title(across),
    yLabel: title(up),
  };
  const keys = track ? [{ text: `${track.name}:`, colours: [] }, ...keysOf(track)] : [];
  return { colours: [], keys, panels: [{ ...panel, xGuides: [0], yGuides: [0] }] };
}
