// A sequence logo: at each position, the bases stacked to the height of its information.

import { svg } from "../dom.js";

// Outlines in a box of 100 by 100, in the order of the frequencies.
const BASES = [
  ["#1f9e5a", "M0 100L39 0H61L100 100H77L69 77H31L23 100ZM37 60H63L50 23Z"],
  [
    "#2b74b8",
    "M98 26C90 9 74 0 53 0C21 0 1 20 1 50S21 100 53 100C74 100 90 91 98 74L78 66C73 77 65 82 53 82C35 82 24 70 24 50S35 18 53 18C65 18 73 23 78 34Z",
  ],
  [
    "#ee9a1f",
    "M97 24C89 8 74 0 53 0C21 0 1 20 1 50S21 100 53 100C72 100 88 94 99 85V46H52V63H77V76C70 80 62 82 53 82C35 82 24 70 24 50S35 18 53 18C64 18 72 23 77 32Z",
  ],
  ["#c9403c", "M0 0H100V19H62V100H38V19H0Z"],
];
const LOGO_COLUMN = 12;
const PIXELS_PER_BIT = 17;

export function logoOf({ frequencies, consensus }) {
  const letters = frequencies.map((shares, position) => {
    const bits = shares.reduce((sum, share) => sum + (share > 0 ? share * Math.log2(share) : 0), 2);
    let top = 2 * PIXELS_PER_BIT;
    return shares
      .map((share, base) => ({ base, height: Math.max(0, share * bits * PIXELS_PER_BIT) }))
      .sort((one, other) => one.height - other.height)
      .map(({ base, height }) => {
        top -= height;
        const transform = `translate(${position * LOGO_COLUMN} ${top}) scale(${(LOGO_COLUMN - 1) / 100} ${height / 100})`;
        return svg("path", { fill: BASES[base][0], d: BASES[base][1], "fill-rule": "evenodd", transform });
      });
  });
  const [width, height] = [frequencies.length * LOGO_COLUMN, 2 * PIXELS_PER_BIT];
  const attributes = { width, height, viewBox: `0 0 ${width} ${height}`, class: "logo", role: "img" };
  return svg("svg", attributes, svg("title", {}, consensus), letters);
}
