// A report with a matrix: what its heat map has on show. The other modules listen for "view" and "style".

import { Report } from "../report.js";
import { Axis } from "./axis.js";
import { GroupMeans } from "./matrix.js";
import { Pyramid } from "./pyramid.js";

const AROUND_ONE_GENE = 18; // rows

export class Viewer extends Report {
  #beforeReveal = null;

  constructor(content, matrix) {
    super(content);
    this.matrix = matrix;
    this.genes = new Axis(content.genes);
    this.samples = new Axis(content.samples);
    this.conditions = content.conditions && new Axis(content.conditions);
    this.conditions?.arrange("design");
    this.means = content.conditions && new GroupMeans(matrix, content.conditions);
    const [genes, samples] = [this.genes, this.samples].map((axis) => Object.keys(axis.arrangements)[0]);
    const { show } = content.shading;
    const tracks = content.samples.tracks.flatMap((track, index) => (track.isShown ? index : [])).join(".");
    const rows = content.genes.startsClustered ? "clustered" : "all";
    // All that the toolbar sets, as text, so that a link can hold it.
    this.defaults = {
      genes,
      samples,
      rows,
      columns: "samples",
      show,
      tracks,
      palette: content.palette,
      contrast: "0",
    };
    this.settings = {};
    this.isGathered = false;
    this.addEventListener("selection", () => this.#mark());
    this.set(this.defaults);
  }

  // The axis and the values of the map's columns: samples, or the means of conditions.
  get columns() {
    return this.settings.columns === "means" ? this.conditions : this.samples;
  }

  get source() {
    return this.settings.columns === "means" ? this.means : this.matrix;
  }

  get show() {
    return this.settings.show;
  }

  get caption() {
    return this.content.shading.shows[this.show].caption;
  }

  get ramp() {
    return this.content.ramps[this.settings.palette];
  }

  get limits() {
    const [low, high] = this.content.shading.shows[this.show].limits;
    const reach = (high - low) / 2 / 2 ** this.settings.contrast;
    return [(low + high) / 2 - reach, (low + high) / 2 + reach];
  }

  // Change some settings. The zoom stays, around the selection or else around what was in the middle.
  set(changes) {
    const has = (...names) => names.some((name) => name in changes && changes[name] !== old[name]);
    const old = this.settings;
    this.settings = { ...old, ...changes };
    if (has("genes", "rows")) {
      this.isGathered &&= !has("rows");
      this.genes.keepingZoom(this.#selected("genes"), () => this.#arrangeGenes());
    }
    if (has("samples")) {
      const arrange = () => this.samples.arrange(this.settings.samples, this.matrix.holds);
      this.samples.keepingZoom(this.#selected("samples"), arrange);
    }
    if (has("tracks")) {
      const indexes = this.settings.tracks.split(".").filter(Boolean);
      this.samples.tracks = indexes.flatMap((index) => this.content.samples.tracks[index] ?? []);
      const isShown = ({ name }) => this.samples.tracks.some((track) => track.name === name);
      if (this.conditions) this.conditions.tracks = this.content.conditions.tracks.filter(isShown);
    }
    if (has("show", "columns")) this.pyramid = new Pyramid(this.source, this.genes.order, this.show);
    this.#mark();
    if (has("show", "samples")) this.announce("style");
  }

  choose(selection) {
    this.select(selection);
    this.reveal();
  }

  // Zoom to the selected genes or, where they are scattered, gather them.
  reveal() {
    const rows = this.#selected("genes");
    if (!rows.length) return this.#undoReveal();
    this.gather(false);
    this.#beforeReveal ??= { rows: this.settings.rows, window: [this.genes.from, this.genes.to] };
    if (rows.length === 1 && this.genes.places[rows[0]] < 0) this.set({ rows: "all" });
    if (this.genes.marks.length !== 1 || rows.some((row) => this.genes.places[row] < 0))
      return this.gather(true);
    const { start, end } = this.genes.marks[0];
    const margin = end - start > 1 ? Math.max(1, 0.06 * (end - start)) : AROUND_ONE_GENE;
    this.genes.show(start - margin, end + margin);
    this.announce("view");
  }

  // Show the selected genes alone, or go back to the others.
  gather(isGathered) {
    if (!isGathered && !this.isGathered) return;
    this.isGathered = isGathered && this.#selected("genes").length > 0;
    this.gathered = this.isGathered && new Set(this.#selected("genes"));
    this.#arrangeGenes();
    this.#mark();
  }

  clear() {
    super.clear();
    this.#undoReveal();
  }

  home() {
    this.#undoReveal();
    this.genes.home();
    this.columns.home();
    this.announce("view");
  }

  #undoReveal() {
    this.gather(false);
    if (!this.#beforeReveal) return;
    this.set({ rows: this.#beforeReveal.rows });
    this.genes.show(...this.#beforeReveal.window);
    this.#beforeReveal = null;
  }

  #selected(axis) {
    return this.selection?.axis === axis ? this.selection.rows : [];
  }

  #arrangeGenes() {
    const isClustered = this.settings.rows === "clustered" && ((row) => this.genes.labels[row] > 0);
    this.genes.arrange(this.settings.genes, this.isGathered ? (row) => this.gathered.has(row) : isClustered);
    this.pyramid = new Pyramid(this.source, this.genes.order, this.show);
  }

  #mark() {
    const [rows, samples] = [this.#selected("genes"), this.#selected("samples")];
    // Where only the selection is on show, there is nothing to tell it from.
    this.genes.mark(this.isGathered && rows.length === this.genes.count ? [] : rows);
    this.samples.mark(samples);
    this.conditions?.mark(samples.map((sample) => this.conditions.codes[sample]));
    this.announce("view");
  }
}
