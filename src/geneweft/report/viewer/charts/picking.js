// What a chart's marks stand for: which is under the pointer, its words, and what it selects.

import { el, fact } from "../dom.js";
import { isInside } from "../heat-map/pen.js";
import { geneWords } from "../heat-map/targets.js";
import { cellText } from "../words.js";

const REACH = 12; // pixels
const ID_COLUMNS = { genes: "gene", samples: "sample" };

// The { marks, index } nearest to a point, of those within reach. Points win over lines, and lines over boxes.
export function markNear(layers, x, y) {
  let nearest = null;
  for (const marks of layers.filter((one) => isInside(one.frame.whole, x, y))) {
    const consider = (index, distance) => {
      if (distance <= (nearest?.distance ?? REACH)) nearest = { marks, index, distance };
    };
    const { layer, frame, xs, ys, drawn } = marks;
    const along = (index, ...ends) => consider(index, REACH / 2 + distanceToSegment(x, y, ...ends));
    if (layer.mark === "points") for (const i of drawn) consider(i, Math.hypot(xs[i] - x, ys[i] - y) / 1.5);
    else if (layer.mark === "segments") {
      for (const i of drawn) along(i, xs[i], ys[i], frame.x(layer.x2[i]), frame.y(layer.y2[i]));
    } else if (marks.isBoxed) {
      // The name of a row stands for its first box.
      for (const i of drawn) {
        const { left, top, right, bottom } = marks.boxOf(i);
        if (y >= top && y < bottom) consider(i, REACH - 1 + Math.max(0, left - x, x - right) / frame.width);
      }
    } else if (layer.mark === "lines" || layer.mark === "steps") {
      for (const line of marks.linesOf(drawn)) {
        line.forEach((i, place) => {
          const next = line[place + 1] ?? i;
          const isStep = layer.mark === "steps";
          along(
            !isStep && Math.abs(xs[next] - x) < Math.abs(xs[i] - x) ? next : i,
            xs[i],
            ys[i],
            xs[next],
            ys[isStep ? i : next],
          );
          if (isStep) along(next, xs[next], ys[i], xs[next], ys[next]);
        });
      }
    }
  }
  return nearest;
}

function distanceToSegment(x, y, x1, y1, x2, y2) {
  const [across, down] = [x2 - x1, y2 - y1];
  const share = Math.max(
    0,
    Math.min(1, ((x - x1) * across + (y - y1) * down) / (across ** 2 + down ** 2) || 0),
  );
  return Math.hypot(x1 + share * across - x, y1 + share * down - y);
}

// The selection that some marks stand for, each given as { marks, index }; null if there is none.
export function selectionOf(report, picked, title) {
  for (const [axis, column] of Object.entries(ID_COLUMNS)) {
    const ids = picked.map(({ marks, index }) => marks.layer[column]?.[index]).filter(Boolean);
    if (ids.length) return { axis, ids, title };
  }
  for (const [axis, column] of Object.entries(ID_COLUMNS)) {
    const numbers = new Set(
      picked.map(({ marks, index }) => marks.layer[`${column}_cluster`]?.[index]).filter(Boolean),
    );
    if (numbers.size === 1) return report.ofCluster(axis, ...numbers);
    if (numbers.size)
      return { axis, title, rows: [...numbers].flatMap((number) => report.membersOf(axis, number)) };
  }
  return null;
}

// The indexes of the marks that stand for what is selected.
export function selectedAmong({ layer, drawn }, selection) {
  const column = ID_COLUMNS[selection?.axis];
  if (layer[column] && selection.ids.size)
    return drawn.filter((index) => selection.ids.has(layer[column][index]));
  const clusters = layer[`${column}_cluster`];
  return clusters ? drawn.filter((index) => clusters[index] === selection.cluster) : [];
}

export function markWords(report, chart, { marks, index }) {
  const { layer, frame } = marks;
  const cell = (column) => layer[column]?.[index];
  const [row] = report.rowsOf("genes", cell("gene"));
  const cluster = Object.entries(ID_COLUMNS).find(([, column]) => cell(`${column}_cluster`));
  const title = cluster && report.clusterTitle(cluster[0], cell(`${cluster[1]}_cluster`));
  const name = cell("gene") || cell("sample") || cell("name") || title;
  const place = (axis) => {
    const [scale, label] = [frame.panel[axis], frame.panel[`${axis}Label`]];
    const tick = scale.ticks?.find(
      ([at]) => Math.abs(at - cell(axis)) < 1e-6 * Math.abs(scale.end - scale.start),
    )?.[1];
    if (tick && !label) return tick !== name && el("p", {}, tick);
    return label && (tick || !scale.ticks) ? fact(label, tick ?? cellText(cell(axis))) : null;
  };
  return [
    row === undefined
      ? el("b", {}, name || (layer.mark !== "cells" && cell("label")) || null)
      : geneWords(report, row),
    cell("group") ? el("p", {}, cell("group")) : null,
    frame.panel.axes !== false && [place("y"), place("x")],
    layer.mark === "cells" && fact(chart.valueLabel || "value", cellText(cell("value")) || "missing"),
    layer.notes?.map(([note, cells]) => cellText(cells[index]) !== "" && fact(note, cellText(cells[index]))),
  ];
}
