// From a chart's numbers to pixels. A scale has a `start`, an `end`, and perhaps named `ticks`.

// A scale that holds some lists of values, with a little room.
export function scaleAround(...lists) {
  let [low, high] = [Infinity, -Infinity];
  for (const values of lists) {
    for (const value of values)
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high) return { start: 0, end: 1 };
  const room = 0.06 * (high - low) || Math.abs(low) / 2 || 0.5;
  return { start: low - room, end: high + room };
}

// The [value, text] of each tick: the scale's own, or round ones with the digits that tell them apart.
export function ticksOf({ start, end, ticks }, mostSteps) {
  if (ticks) return ticks;
  const [low, high] = [Math.min(start, end), Math.max(start, end)];
  const least = (high - low) / Math.max(3, mostSteps);
  const power = 10 ** Math.floor(Math.log10(least));
  const sizes = [1, 2, 5, 10].map((size) => size * power);
  const countFor = (size) => Math.floor(high / size + 1e-9) - Math.ceil(low / size - 1e-9) + 1;
  const step = sizes.findLast((size) => size <= sizes.find((one) => one >= least) && countFor(size) > 1);
  if (!step) return [];
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  return Array.from({ length: countFor(step) }, (_, index) => {
    const value = (Math.ceil(low / step - 1e-9) + index) * step || 0;
    const text =
      decimals < 5 && step < 1e6 ? value.toFixed(decimals) : (+value.toPrecision(8)).toExponential();
    return [value, value ? text.replace(/^-/, "−") : "0"];
  });
}

export function pixelsOf({ start, end }, from, to) {
  return (value) => from + ((value - start) / (end - start)) * (to - from);
}

// The indexes of the labels that clear the last one that was kept.
export function withRoom(places, sizes) {
  const kept = [];
  places.forEach((place, index) => {
    const last = kept.at(-1);
    if (!kept.length || Math.abs(place - places[last]) >= (sizes[index] + sizes[last]) / 2) kept.push(index);
  });
  return kept;
}
