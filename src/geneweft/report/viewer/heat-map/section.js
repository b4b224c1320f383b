// The heat map's part of the page.

import { el } from "../dom.js";
import { counted, withCommas } from "../words.js";
import { listenTo } from "./gestures.js";
import { HeatMap } from "./heat-map.js";
import { listenToKeys } from "./keys.js";
import { toolbar } from "./toolbar.js";

const CONTROLS = [
  ["Select", "Click a branch, a coloured bar or a row. Shift-drag takes any rows."],
  ["Zoom", "Pinch, Ctrl-scroll, double-click, or + and −. For columns, add Shift or use [ and ]."],
  ["Move", "Drag the map or the strip on its left, or scroll."],
  ["Keys", "Arrows read the cells. Enter selects the row, B its branch, C its cluster and S the column."],
  ["Go back", "0 resets the view; Esc clears the selection."],
];

// The { map } and the { children } of its section.
export function heatMapSection(viewer) {
  const { matrix, content } = viewer;
  const label = `Heat map: ${content.caption.join("; ")}. ${CONTROLS[3][1]}`;
  const canvas = el("canvas", { tabindex: 0, role: "application", "aria-label": label });
  const stage = el("div", { class: "stage" }, canvas);
  const map = new HeatMap(viewer, canvas);
  listenTo(map);
  listenToKeys(map);
  const all = counted(content.samples.names.length, content.samples.noun);
  const savings = [
    matrix.rounded &&
      `values are rounded to ${withCommas(matrix.missing)} steps of each ${content.genes.noun}'s range`,
    matrix.holds && `the map and the profiles show ${withCommas(matrix.width)} of the ${all}, evenly spread`,
  ].filter(Boolean);
  const help = CONTROLS.map(([action, how]) => [el("dt", {}, action), el("dd", {}, how)]);
  const children = [
    toolbar(map),
    stage,
    savings.length > 0 && el("p", { class: "foot" }, `To keep this file small, ${savings.join(", and ")}.`),
    el("details", { class: "help" }, el("summary", {}, "How to explore the map"), el("dl", {}, help)),
  ];
  return { map, children };
}
