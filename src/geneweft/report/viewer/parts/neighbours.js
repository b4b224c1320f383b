// The genes whose values are most like those of one gene.

const MOST_SCREENED_CELLS = 1e7;
const FEWEST_SCREENED_COLUMNS = 100;
const CANDIDATES = 100;

// The [row, Pearson's r] of the nearest. A large matrix is first screened on some of its columns.
export function neighboursOf(matrix, row, most) {
  const { width, means } = matrix;
  const affordable = Math.max(FEWEST_SCREENED_COLUMNS, MOST_SCREENED_CELLS / means.length);
  const stride = Math.max(1, Math.floor(width / affordable));
  const best = (rows, step, count) => {
    const own = matrix.shownRow(row, "z_scores", new Float64Array(width));
    const other = new Float64Array(width);
    const pairs = rows.map((one) => [
      one,
      correlation(own, matrix.shownRow(one, "z_scores", other, step), step),
    ]);
    return pairs
      .filter(([one, r]) => one !== row && r > 0)
      .sort((a, b) => b[1] - a[1])
      .slice(0, count);
  };
  const all = [...means.keys()];
  return best(stride > 1 ? best(all, stride, CANDIDATES).map(([one]) => one) : all, 1, most);
}

// Over the columns that both have, if those are at least half of all.
function correlation(xs, ys, step) {
  let [n, sumX, sumY, xx, yy, xy] = [0, 0, 0, 0, 0, 0];
  for (let c = 0; c < xs.length; c += step) {
    const x = xs[c];
    const y = ys[c];
    if (x !== x || y !== y) continue;
    n++;
    sumX += x;
    sumY += y;
    xx += x * x;
    yy += y * y;
    xy += x * y;
  }
  if (n < Math.max(3, xs.length / step / 2)) return NaN;
  return (n * xy - sumX * sumY) / Math.sqrt((n * xx - sumX ** 2) * (n * yy - sumY ** 2));
}
