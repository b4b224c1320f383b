// Numbers and names as people read them.

export const withCommas = new Intl.NumberFormat("en-GB").format;

export function counted(number, noun) {
  return `${withCommas(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function short(number, digits = 3) {
  const size = Math.abs(number);
  if (size && (size < 0.001 || size >= 1e15)) return number.toExponential(1).replace(/^-/, "−");
  return String(size >= 10 ** digits ? Math.round(number) : +number.toPrecision(digits)).replace(/^-/, "−");
}

// A cell of a table or a chart, as it is shown.
export function cellText(cell) {
  if (typeof cell !== "number") return cell === "True" ? "yes" : cell === "False" ? "no" : cell;
  return Number.isNaN(cell) ? "" : Number.isSafeInteger(cell) ? String(cell) : short(cell);
}

// The number with the fewest digits that is the same in single precision.
export function shortestSingle(single) {
  for (let digits = 6; digits < 9; digits++) {
    const decimal = +single.toPrecision(digits);
    if (Math.fround(decimal) === single) return decimal;
  }
  return +single.toPrecision(9);
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// For searching: REACTOME_CELL_CYCLE holds "cell cycle".
export function folded(text) {
  return text.toLowerCase().replaceAll("_", " ");
}
