// The canvas: an overview of all genes, the zoomed cells, and everything around them.

import { runsOf } from "./axis.js";
import { CellImage } from "./cells.js";
import { drawCallouts, drawGeneNames, drawSampleNames, mainRunsOf, showsNames } from "./labels.js";
import { layOut } from "./layout.js";
import { drawLegend } from "./legend.js";
import { drawBorders, drawBranches, drawTracks, drawTrees } from "./margins.js";
import { ACCENT, INK, Pen, box } from "./pen.js";
import { SvgPen } from "./svg-pen.js";

const TOOLBAR_ROOM = 170;
const SAVED_DENSITY = 3;

export class HeatMap {
  #cells = new CellImage();
  #overview = new CellImage();
  #drawnFor = [];
  #frame = null;

  constructor(viewer, canvas) {
    Object.assign(this, { viewer, canvas, pen: new Pen(canvas), callouts: [], cursor: null });
    viewer.addEventListener("view", () => (this.#frame ??= requestAnimationFrame(() => this.draw())));
    new ResizeObserver(() => viewer.announce("view")).observe(canvas.parentElement);
    addEventListener("resize", () => viewer.announce("view"));
  }

  draw(density = devicePixelRatio) {
    this.#frame = null;
    this.#prepare(density);
    this.pen.context.setTransform(density, 0, 0, density, 0, 0);
    this.#paint(this.pen, density);
    this.#drawOverview();
    this.#drawCursor();
  }

  // The view as a PNG, fine enough to print.
  image() {
    this.draw(SAVED_DENSITY);
    const blob = new Promise((resolve) => this.canvas.toBlob(resolve));
    this.draw();
    return blob;
  }

  // The view as an SVG element, in which only the cells are pixels.
  drawing() {
    this.draw();
    const pen = new SvgPen(this.layout.width, this.layout.height);
    this.#paint(pen, SAVED_DENSITY);
    return pen.root;
  }

  #paint(pen, density) {
    const { viewer, layout } = this;
    const { genes, columns } = viewer;
    pen.fill(box(0, 0, layout.width + 1, layout.height + 1), "#ffffff");
    this.#cells.update(viewer, genes, columns, layout.cells, density);
    this.#cells.draw(pen);
    const isByCluster = genes.clusterRuns.length <= genes.cards.length + 1;
    if (isByCluster) drawBorders(pen, genes, genes.clusterRuns, layout.cells, true);
    drawBorders(pen, columns, this.sampleRuns, layout.cells, false);
    if (genes.tree) drawTrees(pen, genes, layout.geneTree, true);
    if (columns.tree) drawTrees(pen, columns, layout.sampleTree, false);
    drawTracks(pen, genes, layout.geneTracks, true);
    drawTracks(pen, columns, layout.sampleTracks, false);
    drawSampleNames(pen, columns, layout.sampleLabels, this.sampleRuns);
    if (showsNames(genes)) drawGeneNames(pen, viewer, layout.geneLabels);
    this.callouts = showsNames(genes) ? [] : drawCallouts(pen, viewer, layout.geneLabels, this.mainRuns);
    drawLegend(viewer, pen, layout.legend);
    this.#drawMarks(pen, genes, layout.geneTree, true);
    this.#drawMarks(pen, columns, layout.sampleTree, false);
  }

  // Redo what panning and zooming leave alone, if anything that it depends on has changed.
  #prepare(density) {
    const { viewer, canvas } = this;
    const { genes, columns } = viewer;
    const stage = canvas.parentElement;
    const width = Math.max(240, stage.clientWidth);
    const tallest = Math.min(1100, innerHeight - TOOLBAR_ROOM);
    const state = [width, tallest, density, viewer.pyramid, viewer.settings, showsNames(columns)];
    if (state.every((part, index) => part === this.#drawnFor[index])) return;
    this.#drawnFor = state;
    this.layout = layOut(viewer, this.pen, width, tallest);
    for (const axis of [genes, columns]) axis.show(axis.from, axis.to);
    canvas.width = Math.round(width * density);
    canvas.height = Math.round(this.layout.height * density);
    Object.assign(canvas.style, { width: `${width}px`, height: `${this.layout.height}px` });
    // A few gathered rows must not move the rest of the page from under the pointer.
    if (!viewer.isGathered) stage.style.minHeight = canvas.style.height;
    this.mainRuns = mainRunsOf(viewer);
    this.sampleRuns = runsOf(columns.count, (place) => columns.groups[columns.order[place]]);
    const whole = (axis) => ({ from: 0, to: axis.count });
    this.#overview.update(viewer, whole(genes), whole(columns), this.layout.overview, density);
  }

  #drawOverview() {
    const { pen } = this;
    const { genes, columns } = this.viewer;
    const area = this.layout.overview;
    const y = (place) => area.top + (area.height * place) / genes.count;
    const x = (place) => area.left + (area.width * place) / columns.count;
    this.#overview.draw(pen);
    pen.fill(box(area.left, area.top, area.width, y(genes.from) - area.top), "#ffffff70");
    pen.fill(box(area.left, y(genes.to), area.width, area.bottom - y(genes.to)), "#ffffff70");
    const height = Math.max(3, y(genes.to) - y(genes.from));
    pen.outline(box(x(columns.from), y(genes.from), x(columns.to) - x(columns.from), height), INK, 1.5);
    for (const { start, end } of genes.marks) {
      pen.fill(box(area.left - 6, y(start), 4, Math.max(2, y(end) - y(start))), ACCENT);
    }
  }

  // The selected rows or columns, and their branch if they are one.
  #drawMarks(pen, axis, treeArea, upright) {
    const { cells } = this.layout;
    const { marks, tree } = axis;
    if (!marks.length) return;
    const fork = marks.length === 1 ? tree?.forkAround(marks[0]) : undefined;
    if (fork !== undefined && tree.end[fork] - tree.start[fork] === marks[0].end - marks[0].start) {
      drawBranches(pen, axis, [fork], treeArea, upright, ACCENT, 2);
    }
    const [across, down] = upright ? [8, 3] : [4, 8];
    pen.within(box(cells.left - 2, cells.top - 1, cells.width + across, cells.height + down), () => {
      for (const { start, end } of marks) {
        if (end <= axis.from || start >= axis.to) continue;
        const at = axis.pixelOf(Math.max(start, axis.from - 1));
        const length = Math.max(2, axis.pixelOf(Math.min(end, axis.to + 1)) - at);
        pen.fill(
          upright ? box(cells.right + 1, at, 4, length) : box(at, cells.bottom + 1, length, 4),
          ACCENT,
        );
        const whole = upright
          ? box(cells.left, at, cells.width, length)
          : box(at, cells.top, length, cells.height);
        if (marks.length === 1 || (!upright && length > 8)) pen.outline(whole, ACCENT, 2);
      }
    });
  }

  #drawCursor() {
    if (!this.cursor) return;
    const { genes, columns } = this.viewer;
    const [left, top] = [columns.pixelOf(this.cursor.column), genes.pixelOf(this.cursor.row)];
    const cell = box(left - 1, top - 1, columns.pitch + 2, genes.pitch + 2);
    this.pen.within(this.layout.cells, () => {
      this.pen.outline(cell, "#ffffff", 4);
      this.pen.outline(cell, INK, 2);
    });
  }
}
