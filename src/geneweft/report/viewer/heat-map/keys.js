// The keyboard on the heat map: a cursor that reads cells, and selects rows, branches and clusters.

import { showTip } from "../tooltip.js";
import { ZOOM_STEP } from "./gestures.js";
import { cellWords, ofColumn } from "./targets.js";

const LEAST_STEP = 6; // pixels

export function listenToKeys(map) {
  const { canvas, viewer } = map;
  const { genes } = viewer;
  let anchor = null; // where a run of rows began

  const within = (place, from, to) => Math.max(Math.floor(from), Math.min(Math.ceil(to) - 1, place));
  const stepOf = (axis) => Math.max(1, Math.round(LEAST_STEP / axis.pitch));

  function moved(axis, place, by) {
    const next = within(place + by, 0, axis.count);
    const beyond = Math.min(0, next - axis.from) + Math.max(0, next + 1 - axis.to);
    axis.show(axis.from + beyond, axis.to + beyond);
    return next;
  }

  function moveDown(by, event) {
    anchor = event.shiftKey ? (anchor ?? map.cursor.row) : null;
    const row = (map.cursor.row = moved(genes, map.cursor.row, by));
    if (anchor === null) return;
    const places = { start: Math.min(anchor, row), end: Math.max(anchor, row) + 1 };
    viewer.select({ title: "Selected rows", rows: genes.itemsIn(places) });
  }

  function moveRight(by) {
    map.cursor.column = moved(viewer.columns, map.cursor.column, by * stepOf(viewer.columns));
  }

  // The next larger branch around the cursor.
  function widen({ row }) {
    const held = genes.marks.length === 1 && genes.marks[0].start <= row && row < genes.marks[0].end;
    const { start, end } = held ? genes.marks[0] : { start: row, end: row + 1 };
    const forks = [
      { start: start - 1, end },
      { start, end: end + 1 },
    ].map((run) => genes.tree?.forkAround(run));
    const branches = forks.filter((fork) => fork !== undefined).map((fork) => genes.tree.branch(fork));
    const [branch] = branches.sort((one, other) => one.end - one.start - (other.end - other.start));
    if (branch) viewer.select({ title: "Branch", rows: genes.itemsIn(branch) });
  }

  const zoom = (axis, place, factor) => axis.zoom(factor, axis.pixelOf(place + 0.5));
  const keys = {
    ArrowUp: (_, event) => moveDown(-stepOf(genes), event),
    ArrowDown: (_, event) => moveDown(stepOf(genes), event),
    PageUp: (_, event) => moveDown(-Math.round(genes.span), event),
    PageDown: (_, event) => moveDown(Math.round(genes.span), event),
    ArrowLeft: () => moveRight(-1),
    ArrowRight: () => moveRight(1),
    Enter: ({ row }) => viewer.select({ rows: [genes.order[row]] }),
    b: widen,
    c: ({ row }) => viewer.select(viewer.ofCluster("genes", genes.labels[genes.order[row]])),
    s: ({ column }) => viewer.select(ofColumn(viewer, viewer.columns.order[column])),
    "+": ({ row }) => zoom(genes, row, ZOOM_STEP),
    "=": ({ row }) => zoom(genes, row, ZOOM_STEP),
    "-": ({ row }) => zoom(genes, row, 1 / ZOOM_STEP),
    "]": ({ column }) => zoom(viewer.columns, column, ZOOM_STEP),
    "[": ({ column }) => zoom(viewer.columns, column, 1 / ZOOM_STEP),
    0: () => viewer.home(),
  };

  // The cursor stays in view. It starts on the selection, if that is in view.
  function placeCursor() {
    const { row = genes.marks[0]?.start ?? 0, column = 0 } = map.cursor ?? {};
    const { columns } = viewer;
    map.cursor = { row: within(row, genes.from, genes.to), column: within(column, columns.from, columns.to) };
  }

  function readCell() {
    placeCursor();
    const { row, column } = map.cursor;
    const { left, top } = canvas.getBoundingClientRect();
    const words = cellWords(viewer, genes.order[row], viewer.columns.order[column]);
    showTip(words, left + viewer.columns.pixelOf(column + 1), top + genes.pixelOf(row + 1));
    viewer.announce("view");
  }

  function dropCursor() {
    map.cursor = anchor = null;
    showTip(null);
    viewer.announce("view");
  }

  canvas.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    event.preventDefault();
    placeCursor();
    keys[event.key](map.cursor, event);
    readCell();
  });
  canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && readCell());
  canvas.addEventListener("blur", dropCursor);
  canvas.addEventListener("pointerdown", dropCursor);
}
