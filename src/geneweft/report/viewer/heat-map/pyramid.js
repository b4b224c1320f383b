// The shown rows in display order, averaged over 4, 16, 64… neighbours. A redraw reads the level that
// has about one row for each line of pixels, so its cost follows the screen and not the data.

const POOLING = 4;

export class Pyramid {
  constructor(matrix, order, show) {
    Object.assign(this, { matrix, order, show });
    this.levels = [null];
    this.scratch = new matrix.Floats(matrix.width);
  }

  // Write the mean of the places from `start` to `end` into `out`; NaN where all are missing.
  mean(start, end, out, counts) {
    const level = Math.max(0, Math.floor(Math.log2(end - start) / Math.log2(POOLING)));
    const pooled = POOLING ** level;
    const first = Math.round(start / pooled);
    const last =
      end === this.order.length ? this.#count(level) : Math.max(first + 1, Math.round(end / pooled));
    this.#average(level, first, last, out, counts);
  }

  #count(level) {
    return Math.ceil(this.order.length / POOLING ** level);
  }

  #row(level, index) {
    if (level === 0) return this.matrix.shownRow(this.order[index], this.show, this.scratch);
    const { width } = this.matrix;
    this.levels[level] ??= this.#build(level);
    return this.levels[level].subarray(index * width, (index + 1) * width);
  }

  #average(level, first, last, out, counts) {
    if (last === first + 1) return out.set(this.#row(level, first));
    out.fill(0);
    counts.fill(0);
    for (let index = first; index < last; index++) {
      const row = this.#row(level, index);
      for (let c = 0; c < row.length; c++) {
        const value = row[c];
        if (value === value) {
          out[c] += value;
          counts[c]++;
        }
      }
    }
    for (let c = 0; c < out.length; c++) out[c] /= counts[c];
  }

  #build(level) {
    const { width } = this.matrix;
    const means = new this.matrix.Floats(this.#count(level) * width);
    const counts = new Uint8Array(width);
    for (let index = 0; index < this.#count(level); index++) {
      const last = Math.min((index + 1) * POOLING, this.#count(level - 1));
      this.#average(
        level - 1,
        index * POOLING,
        last,
        means.subarray(index * width, (index + 1) * width),
        counts,
      );
    }
    return means;
  }
}
