// The content, and what is selected in it. Every part of the page listens for "selection".

import { capitalised } from "./words.js";

export class Report extends EventTarget {
  #rowsById = {};

  constructor(content) {
    super();
    this.content = content;
    this.selection = null;
    this.table = content.tables[0]?.name;
    const byNumber = (axis) => new Map(content[axis].cards.map((card) => [card.number, card]));
    this.cards = { genes: byNumber("genes"), samples: byNumber("samples") };
  }

  announce(...kinds) {
    for (const kind of kinds) this.dispatchEvent(new Event(kind));
  }

  // The places of an id among the "genes" or the "samples": none, one, or several if it is repeated.
  rowsOf(axis, id) {
    if (!this.#rowsById[axis]) {
      const rows = (this.#rowsById[axis] = new Map());
      this.content[axis].names.forEach((name, row) => rows.get(name)?.push(row) ?? rows.set(name, [row]));
    }
    return this.#rowsById[axis].get(id) ?? [];
  }

  membersOf(axis, cluster) {
    const rows = [];
    this.content[axis].labels.forEach((label, row) => label === cluster && rows.push(row));
    return rows;
  }

  // What a reader would call an item: its symbol, or else its id.
  nameOf(axis, row) {
    return this.content[axis].symbols?.[row] || this.content[axis].names[row];
  }

  clusterTitle(axis, number) {
    const name = this.cards[axis].get(number)?.name;
    const { clusterNoun } = this.content[axis];
    return number
      ? `${capitalised(clusterNoun)} ${number}${name ? `: ${name}` : ""}`
      : `In no ${clusterNoun}`;
  }

  // A selection has an `axis`, and `rows` on it or `ids`, which may also name items that the matrix lacks.
  // It may have a `title`, the number of its `cluster`, the `query` that found it, and a `source`.
  select({ axis = "genes", rows, ids, ...rest }) {
    const { names } = this.content[axis];
    ids = new Set(ids ?? rows.map((row) => names[row]));
    rows ??= [...ids].flatMap((id) => this.rowsOf(axis, id));
    this.selection = { axis, rows, ids, ...rest };
    this.announce("selection");
  }

  ofCluster(axis, cluster) {
    return { axis, cluster, title: this.clusterTitle(axis, cluster), rows: this.membersOf(axis, cluster) };
  }

  // Select from outside the heat map, which then brings the selection into its view.
  choose(selection) {
    this.select(selection);
  }

  clear() {
    this.selection = null;
    this.announce("selection");
  }
}
