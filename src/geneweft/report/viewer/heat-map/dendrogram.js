// A tree, or one for each cluster. Fork i lies between the places i and i + 1 (see view/arrangement.py).
// Nothing here recurses: a tree can be as deep as it has leaves.

const LEAF = -1;
export const BELOW_COMBS = 0.75; // the share of the height for trees that have to be gathered
const BELOW_CROWD = 0.9;
const FINEST_BRANCH = 6; // pixels

export class Dendrogram {
  #ends = [];

  constructor(joins, mergeHeights) {
    const n = joins.length;
    for (const name of ["left", "right", "start", "end"]) this[name] = new Int32Array(n);
    this.middle = new Float64Array(n);
    this.height = new Float64Array(n);
    const floor = mergeHeights.reduce((lowest, height) => Math.min(lowest, height), 0);
    const waiting = [];
    for (let place = 0; place <= n; place++) {
      const isBorder = place === n || joins[place] < 0;
      let root = LEAF;
      while (waiting.length && (isBorder || joins[waiting.at(-1)] < joins[place])) {
        const fork = waiting.pop();
        this.#complete(fork, root, mergeHeights[joins[fork]] - floor);
        root = fork;
      }
      if (!isBorder) {
        this.left[place] = root;
        waiting.push(place);
      } else this.#ends.push({ root, place: this.middle[root] ?? place + 0.5 });
    }
    this.roots = this.#ends.map((end) => end.root).filter((root) => root !== LEAF);
    this.isForest = this.#ends.length > 1;
  }

  // Scale the heights to the highest branch that lies within a window. Those above it crowd at the edge.
  fit({ from, to }) {
    const highest = (forks) => forks.reduce((most, fork) => Math.max(most, this.height[fork]), 0);
    let within = 0;
    for (let fork = Math.floor(from); fork < Math.min(to, this.height.length); fork++) {
      const isWithin = this.end[fork] > 0 && this.start[fork] > from - 1 && this.end[fork] < to + 1;
      if (isWithin && this.height[fork] > within) within = this.height[fork];
    }
    const whole = highest(this.roots.filter((root) => this.end[root] > from && this.start[root] < to));
    this.top = (within && within < whole ? Math.min(whole, within / BELOW_CROWD) : whole) || 1;
  }

  #share(fork) {
    return Math.min(1, this.height[fork] / this.top) * (this.isForest ? BELOW_COMBS : 1);
  }

  #complete(fork, right, height) {
    const left = this.left[fork];
    this.right[fork] = right;
    this.start[fork] = left === LEAF ? fork : this.start[left];
    this.end[fork] = right === LEAF ? fork + 2 : this.end[right];
    this.middle[fork] = ((this.middle[left] ?? fork + 0.5) + (this.middle[right] ?? fork + 1.5)) / 2;
    this.height[fork] = Math.max(height, this.height[left] ?? 0, this.height[right] ?? 0);
  }

  #isOpen(fork, pitch) {
    return fork !== LEAF && (this.end[fork] - this.start[fork]) * pitch >= FINEST_BRANCH;
  }

  // The { place, height } at which each tree ends, but for those too close to the last to tell apart.
  tips({ pitch }) {
    const tips = [];
    for (const { root, place } of this.#ends) {
      const isOpen = this.#isOpen(root, pitch);
      if (!isOpen && (place - tips.at(-1)?.place) * pitch < FINEST_BRANCH / 2) continue;
      tips.push({ place, height: isOpen ? this.#share(root) : 0 });
    }
    return tips;
  }

  // Call line(place, height, place, height, fork, isStem), with heights from 0 to 1, for what can be seen.
  // A stem belongs to the branch below it; that of a leaf has its place instead of a fork, as ~place.
  trace(roots, { from, to, pitch }, line) {
    const isOpen = (fork) => this.#isOpen(fork, pitch);
    const pending = roots.filter(isOpen);
    while (pending.length) {
      const fork = pending.pop();
      if (this.end[fork] <= from || this.start[fork] >= to) continue;
      const height = this.#share(fork);
      const tips = [this.left[fork], this.right[fork]].map((child, side) => {
        const place = this.middle[child] ?? fork + 0.5 + side;
        line(
          place,
          height,
          place,
          isOpen(child) ? this.#share(child) : 0,
          child < 0 ? ~(fork + side) : child,
          true,
        );
        if (isOpen(child)) pending.push(child);
        return place;
      });
      line(tips[0], height, tips[1], height, fork, false);
    }
  }

  // The places under a fork, or of the leaf ~fork.
  branch(fork) {
    return fork < 0 ? { start: ~fork, end: ~fork + 1 } : { start: this.start[fork], end: this.end[fork] };
  }

  // The smallest fork that holds a run of places, if there is one.
  forkAround({ start, end }) {
    const holds = (fork) => fork !== LEAF && this.start[fork] <= start && end <= this.end[fork];
    let fork = this.roots.find(holds);
    for (let next = fork; next !== undefined; next = [this.left[fork], this.right[fork]].find(holds))
      fork = next;
    return fork;
  }
}
