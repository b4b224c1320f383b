// The values: as they were given, and as they are shown.

import { shortestSingle } from "../words.js";

export class Matrix {
  // `samples` has the sample of each column. A very large matrix holds only some.
  constructor(cells, storage, shading, sampleCount) {
    this.cells = cells;
    this.samples = storage.samples;
    this.width = this.samples.length;
    this.columnOf = new Int32Array(sampleCount).fill(-1);
    this.samples.forEach((sample, column) => (this.columnOf[sample] = column));
    this.holds = this.width < sampleCount && ((sample) => this.columnOf[sample] >= 0);
    this.logOffset = shading.logOffset;
    this.means = shading.means;
    this.spreads = shading.spreads;
    // What to hold shown values in: doubles only where singles lack the range.
    this.Floats = (this.means instanceof Float64Array ? this.means : this.spreads).constructor;
    this.rounded = "steps" in storage;
    if (this.rounded) {
      this.lows = storage.lows;
      this.steps = storage.steps;
      this.missing = storage.missing;
    }
  }

  // The value as given, with no more digits than were stored; NaN if it is missing.
  value(row, column) {
    const cell = this.cells[row * this.width + column];
    if (!this.rounded) return this.cells instanceof Float32Array ? shortestSingle(cell) : cell;
    if (cell === this.missing) return NaN;
    const unlogged = (x) => (this.logOffset === null ? x : 2 ** x - this.logOffset);
    const stored = this.lows[row] + cell * this.steps[row];
    const step = unlogged(stored + this.steps[row]) - unlogged(stored);
    if (!step) return +unlogged(stored).toPrecision(7);
    return +unlogged(stored).toFixed(Math.min(20, Math.max(0, Math.ceil(-Math.log10(step)))));
  }

  // Write a row into `out` as it is shown: logged if need be, then as it is, centred or as z-scores.
  shownRow(row, show, out, stride = 1) {
    const { cells, width, missing, logOffset } = this;
    const first = row * width;
    const shift = show === "values" ? 0 : this.means[row];
    const scale = show === "z_scores" ? 1 / (this.spreads[row] || Infinity) : 1;
    if (this.rounded) {
      const [low, step] = [(this.lows[row] - shift) * scale, this.steps[row] * scale];
      for (let c = 0; c < width; c += stride)
        out[c] = cells[first + c] === missing ? NaN : low + step * cells[first + c];
    } else if (logOffset === null) {
      for (let c = 0; c < width; c += stride) out[c] = (cells[first + c] - shift) * scale;
    } else {
      for (let c = 0; c < width; c += stride)
        out[c] = (Math.log2(cells[first + c] + logOffset) - shift) * scale;
    }
    return out;
  }
}

// A matrix with a column for each group of samples, which holds their mean. `codes` are -1 for no group.
export class GroupMeans {
  constructor(matrix, { codes, names }) {
    Object.assign(this, { matrix, width: names.length, Floats: matrix.Floats });
    this.columnOf = Int32Array.from(names.keys());
    this.codes = matrix.samples.map((sample) => codes[sample]);
    this.values = new matrix.Floats(matrix.width);
    this.counts = new Int32Array(this.width);
  }

  shownRow(row, show, out) {
    const { codes, counts, width } = this;
    const values = this.matrix.shownRow(row, show, this.values);
    for (let group = 0; group < width; group++) out[group] = counts[group] = 0;
    for (let c = 0; c < codes.length; c++) {
      if (codes[c] < 0 || values[c] !== values[c]) continue;
      out[codes[c]] += values[c];
      counts[codes[c]]++;
    }
    for (let group = 0; group < width; group++) out[group] /= counts[group];
    return out;
  }
}
