// The controls above the heat map.

import { button, el, menu } from "../dom.js";
import { download, downloadDrawing } from "../exports.js";
import { capitalised, withCommas } from "../words.js";
import { ZOOM_STEP } from "./gestures.js";

const SHOW_NAMES = { values: "values", centred: "centred", z_scores: "z-scores" };
const PALETTE_NAMES = { blue_red: "blue–red", green_red: "green–red", blue_yellow: "blue–yellow" };

// For each setting that has a menu: its label, and the text of each choice.
export function choicesOf({ content }) {
  const { genes, samples, conditions } = content;
  const orders = (axis) => {
    const design = content.course?.isTimed ? "by time" : "by condition";
    const names = { clusters: `by ${axis.clusterNoun}`, tree: "by tree", design, input: "as in the file" };
    return Object.fromEntries(Object.keys(axis.arrangements).map((kind) => [kind, names[kind]]));
  };
  const clustered = genes.cards.reduce((sum, card) => sum + card.size, 0);
  const some = clustered > 0 && clustered < genes.names.length;
  return {
    rows: [
      "Rows",
      {
        ...(some && { clustered: `${withCommas(clustered)} in ${genes.clusterNoun}s` }),
        all: `all ${withCommas(genes.names.length)} ${genes.noun}s`,
      },
    ],
    genes: [`${capitalised(genes.noun)} order`, orders(genes)],
    columns: [
      "Columns",
      { samples: `${samples.noun}s`, ...(conditions && { means: `${conditions.noun} means` }) },
    ],
    samples: [
      genes.noun === samples.noun ? "Column order" : `${capitalised(samples.noun)} order`,
      orders(samples),
    ],
    show: ["Show", SHOW_NAMES],
    palette: ["Palette", PALETTE_NAMES],
  };
}

export function toolbar(map) {
  const { viewer } = map;
  const controls = {};
  for (const [name, [label, choices]] of Object.entries(choicesOf(viewer))) {
    const options = Object.entries(choices);
    if (options.length > 1)
      controls[name] = menu(label, options, "", (value) => viewer.set({ [name]: value }));
  }
  const oninput = (event) => viewer.set({ contrast: event.target.value });
  const slider = el("input", {
    type: "range",
    min: -2,
    max: 2,
    step: 0.25,
    "aria-label": "Contrast",
    oninput,
  });
  controls.contrast = el("label", { class: "field" }, el("span", {}, "Contrast"), slider);
  const boxes = viewer.content.samples.tracks.map(() =>
    el("input", { type: "checkbox", onchange: chooseTracks }),
  );
  const ungather = button(`Back to the other ${viewer.genes.noun}s`, () => viewer.gather(false), {
    class: "link",
  });

  function chooseTracks() {
    viewer.set({ tracks: boxes.flatMap((one, index) => (one.checked ? index : [])).join(".") });
  }

  function update() {
    for (const [name, control] of Object.entries(controls)) control.lastChild.value = viewer.settings[name];
    if (controls.samples) controls.samples.lastChild.disabled = viewer.columns !== viewer.samples;
    boxes.forEach(
      (one, index) => (one.checked = viewer.samples.tracks.includes(viewer.content.samples.tracks[index])),
    );
    ungather.hidden = !viewer.isGathered;
  }

  function zoom(text, label, factor) {
    const onclick = () => {
      viewer.genes.zoom(factor);
      viewer.announce("view");
    };
    return button(text, onclick, { "aria-label": label, title: label });
  }

  viewer.addEventListener("view", update);
  update();
  const tracks = boxes.map((one, index) => el("label", {}, one, viewer.content.samples.tracks[index].name));
  const { palette, contrast, show, ...menus } = controls;
  const heading = el(
    "div",
    { class: "heading" },
    el("h2", {}, "Heat map"),
    ungather,
    tracks.length > 0 && dropDown("Tracks", tracks),
    dropDown("Colours", [show, palette, contrast]),
    el(
      "div",
      { class: "joined" },
      zoom("−", "Zoom out", 1 / ZOOM_STEP),
      zoom("+", "Zoom in", ZOOM_STEP),
      button("Reset", () => viewer.home()),
    ),
    el(
      "div",
      { class: "joined" },
      button("Save SVG", () => downloadDrawing("heat_map", map.drawing())),
      button("Save PNG", async () => download("heat_map.png", await map.image())),
    ),
  );
  return [heading, el("div", { class: "toolbar" }, Object.values(menus))];
}

// Controls behind a button, which close when the reader turns to something else.
function dropDown(label, controls) {
  const details = el("details", { class: "drop-down" }, el("summary", {}, label), el("div", {}, controls));
  for (const kind of ["pointerdown", "focusin"]) {
    addEventListener(kind, (event) => (details.open &&= details.contains(event.target)));
  }
  return details;
}
