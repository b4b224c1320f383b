// The coloured cells, as an image with a pixel for each cell or, where cells are smaller, for each group.

import { box, channelsOf, colourAlong } from "./pen.js";

const SHADES = 255;
const shadeTables = new WeakMap();

// The colour of each shade and, last, of a missing value, as pixels of an ImageData.
function shadesOf(ramp) {
  if (!shadeTables.has(ramp)) {
    const bytes = new Uint8Array(4 * (SHADES + 1)).fill(255);
    for (let shade = 0; shade < SHADES; shade++) {
      bytes.set(channelsOf(colourAlong(ramp.stops, shade / (SHADES - 1))), 4 * shade);
    }
    bytes.set(channelsOf(ramp.missing), 4 * SHADES);
    shadeTables.set(ramp, new Uint32Array(bytes.buffer));
  }
  return shadeTables.get(ramp);
}

// The borders of at most `most` groups of the whole places from `from` to `to`.
function groupEdges(from, to, most) {
  const first = Math.floor(from);
  const count = Math.ceil(to) - first;
  const groups = Math.max(1, Math.min(count, Math.floor(most)));
  return Int32Array.from({ length: groups + 1 }, (_, group) => first + Math.floor((group * count) / groups));
}

export class CellImage {
  canvas = document.createElement("canvas");

  // `rows` and `columns` are windows, { from, to }, that fill `area`.
  update(viewer, rows, columns, area, density) {
    const ys = groupEdges(rows.from, rows.to, area.height * density);
    const xs = groupEdges(columns.from, columns.to, area.width * density);
    const image = new ImageData(xs.length - 1, ys.length - 1);
    const pixels = new Uint32Array(image.data.buffer);
    const means = new viewer.source.Floats(viewer.source.width);
    const counts = new Uint8Array(viewer.source.width);
    const [low, high] = viewer.limits;
    const line = new viewer.source.Floats(image.width);
    const order = viewer.columns.order.map((item) => viewer.source.columnOf[item]);
    const shades = shadesOf(viewer.ramp);
    for (let y = 0; y < image.height; y++) {
      viewer.pyramid.mean(ys[y], ys[y + 1], means, counts);
      poolColumns(means, order, xs, line);
      colourLine(line, low, high, shades, pixels.subarray(y * image.width));
    }
    Object.assign(this.canvas, { width: image.width, height: image.height });
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    const across = area.width / (columns.to - columns.from);
    const down = area.height / (rows.to - rows.from);
    this.area = area;
    this.placement = box(
      area.left + (xs[0] - columns.from) * across,
      area.top + (ys[0] - rows.from) * down,
      (xs.at(-1) - xs[0]) * across,
      (ys.at(-1) - ys[0]) * down,
    );
  }

  draw(pen) {
    pen.within(this.area, () => pen.image(this.canvas, this.placement));
  }
}

// Write the mean of each group of columns into `out`; NaN where all are missing.
function poolColumns(values, columns, edges, out) {
  const first = edges[0];
  if (edges[out.length] - first === out.length) {
    for (let x = 0; x < out.length; x++) out[x] = values[columns[first + x]];
    return;
  }
  for (let x = 0; x < out.length; x++) {
    let sum = 0;
    let count = 0;
    for (let place = edges[x]; place < edges[x + 1]; place++) {
      const value = values[columns[place]];
      if (value === value) {
        sum += value;
        count++;
      }
    }
    out[x] = sum / count;
  }
}

function colourLine(values, low, high, shades, out) {
  const missing = shades.length - 1;
  const perUnit = missing / (high - low);
  for (let x = 0; x < values.length; x++) {
    const shade = (values[x] - low) * perUnit;
    out[x] = shades[shade !== shade ? missing : shade <= 0 ? 0 : shade >= missing ? missing - 1 : shade | 0];
  }
}
