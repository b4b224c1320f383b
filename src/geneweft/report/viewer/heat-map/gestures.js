// Mouse, touchpad and touch on the heat map.

import { el } from "../dom.js";
import { showTip } from "../tooltip.js";
import { isInside } from "./pen.js";
import { targetAt } from "./targets.js";

export const ZOOM_STEP = 1.6;
const LEAST_DRAG = 4; // pixels
const WHEEL_LINE = 30;

export function listenTo(map) {
  const { canvas, viewer } = map;
  const { genes } = viewer;
  const band = el("div", { class: "band", hidden: "" });
  canvas.after(band);
  const pointers = new Map();
  let drag = null;
  let selectedBefore = []; // each of the last two clicks

  function pointOf(event) {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  function showBand(places) {
    band.hidden = !places;
    if (!places) return;
    const top = genes.pixelOf(Math.max(places.start, genes.from));
    const height = genes.pixelOf(Math.min(places.end, genes.to)) - top;
    const { geneTree, cells } = map.layout;
    band.style = `left:${geneTree.left}px;width:${cells.right - geneTree.left}px;top:${top}px;height:${height}px`;
  }

  function hover(event) {
    const { x, y } = event ? pointOf(event) : {};
    const target = event && targetAt(map, x, y);
    showTip(target?.words, event?.clientX, event?.clientY);
    showBand(target?.places);
    const onCells = isInside(map.layout.cells, x, y);
    canvas.style.cursor = onCells
      ? "crosshair"
      : target?.click || isInside(map.layout.overview, x, y)
        ? "pointer"
        : "";
  }

  function moved() {
    hover(null);
    viewer.announce("view");
  }

  function centreOn({ x, y }) {
    const area = map.layout.overview;
    const shares = [
      [genes, (y - area.top) / area.height],
      [viewer.columns, (x - area.left) / area.width],
    ];
    for (const [axis, share] of shares) {
      const span = axis === genes && axis.span === axis.count ? axis.count / 8 : axis.span;
      axis.show(share * axis.count - span / 2, share * axis.count + span / 2);
    }
    moved();
  }

  function sweptPlaces(point) {
    const ends = [drag.start.y, point.y].map((y) => genes.places[genes.itemAt(y)]);
    return { start: Math.min(...ends), end: Math.max(...ends) + 1 };
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const start = pointOf(event);
    pointers.set(event.pointerId, start);
    canvas.setPointerCapture(event.pointerId);
    const kind = isInside(map.layout.overview, start.x, start.y)
      ? "overview"
      : event.shiftKey
        ? "sweep"
        : "pan";
    drag = { start, kind, hasMoved: pointers.size > 1 };
    if (kind === "overview") centreOn(start);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [last, point] = [pointers.get(event.pointerId), pointOf(event)];
    if (!drag || !last) return hover(event);
    drag.hasMoved ||= Math.hypot(point.x - drag.start.x, point.y - drag.start.y) > LEAST_DRAG;
    if (!drag.hasMoved) return;
    pointers.set(event.pointerId, point);
    if (drag.kind === "overview") return centreOn(point);
    if (drag.kind === "sweep") return showBand(sweptPlaces(point));
    const other = [...pointers.values()].find((one) => one !== point);
    if (other) {
      const apart = (from) => Math.hypot(from.x - other.x, from.y - other.y) + 1;
      genes.zoom(apart(point) / apart(last), other.y);
    } else {
      genes.pan(last.y - point.y);
      viewer.columns.pan(last.x - point.x);
    }
    moved();
  });

  canvas.addEventListener("pointerup", (event) => {
    const point = pointOf(event);
    if (drag?.kind === "sweep") {
      viewer.select({ title: "Selected rows", rows: genes.itemsIn(sweptPlaces(point)) });
    } else if (drag && !drag.hasMoved) {
      selectedBefore = [selectedBefore.at(-1), viewer.selection];
      targetAt(map, point.x, point.y)?.click?.();
    }
  });

  canvas.addEventListener("lostpointercapture", (event) => {
    pointers.delete(event.pointerId);
    if (!pointers.size) drag = null;
  });

  canvas.addEventListener("pointerleave", () => hover(null));

  canvas.addEventListener("dblclick", (event) => {
    const { x, y } = pointOf(event);
    if (isInside(map.layout.cells, x, y)) {
      // Its two clicks were not meant to select.
      viewer.selection = selectedBefore[0] ?? null;
      viewer.announce("selection");
      genes.zoom(ZOOM_STEP ** 3, y);
    } else if (viewer.selection && y > map.layout.cells.top && y < map.layout.cells.bottom) viewer.reveal();
    moved();
  });

  // A touchpad's pinch arrives as the wheel with Ctrl. Where the map cannot pan, the page scrolls.
  canvas.addEventListener("wheel", (event) => {
    const { x, y } = pointOf(event);
    const [across, down] = [event.deltaX, event.deltaY].map(
      (delta) => delta * (event.deltaMode ? WHEEL_LINE : 1),
    );
    const before = [genes.from, viewer.columns.from];
    const zooms = event.ctrlKey || event.metaKey;
    if (zooms) {
      const factor = Math.exp(-0.012 * Math.max(-35, Math.min(35, down || across)));
      if (event.shiftKey || y < map.layout.cells.top) viewer.columns.zoom(factor, x);
      else genes.zoom(factor, y);
    } else if (isInside(map.layout.cells, x, y)) {
      genes.pan(down);
      viewer.columns.pan(across);
    }
    if (zooms || Math.abs(genes.from - before[0]) + Math.abs(viewer.columns.from - before[1]) > 1e-6)
      event.preventDefault();
    moved();
  });
}
