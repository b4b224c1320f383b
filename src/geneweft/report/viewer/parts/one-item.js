// One gene or sample: its cluster, what every table says about it, and a gene's nearest neighbours.

import { el, fact } from "../dom.js";
import { cellText, counted } from "../words.js";
import { clusterLink, geneChips } from "./evidence.js";
import { neighboursOf } from "./neighbours.js";
import { columnOf } from "./table-rows.js";

const MOST_NEIGHBOURS = 10;
const MOST_ROWS_ABOUT = 30;

export function clusterOfItem(report, axis, row) {
  const { labels, clusterNoun } = report.content[axis];
  if (row === undefined || !report.cards[axis].size) return null;
  return labels[row] ? clusterLink(report, axis, labels[row]) : el("p", {}, `In no ${clusterNoun}`);
}

export function neighbourChips(report, row) {
  const nearest = new Map(neighboursOf(report.matrix, row, MOST_NEIGHBOURS));
  const chips = geneChips(report, null, [...nearest.keys()], (one) =>
    el("small", {}, nearest.get(one).toFixed(2)),
  );
  return (
    chips &&
    el(
      "div",
      { class: "neighbours" },
      el("h4", {}, `Most similar ${report.content.genes.noun}s (Pearson's r)`),
      chips,
    )
  );
}

// Its rows in the tables, tests first, without what the panel has said already.
export function rowsAbout(report, axis, id, row) {
  const { symbols, descriptions } = report.content[axis];
  const said = new Set(["", id, symbols?.[row], descriptions?.[row]]);
  const hasTests = (table) => Number(Boolean(columnOf(table, "p")));
  const tables = report.content.tables.toSorted((one, other) => hasTests(other) - hasTests(one));
  return tables.map((table) => {
    if (table.idAxis !== axis) return null;
    const ids = columnOf(table, table.idName).cells;
    const rows = [];
    for (let at = ids.indexOf(id); at >= 0; at = ids.indexOf(id, at + 1)) rows.push(at);
    const isNews = ({ name, cells }) =>
      !(name === "cluster" && table.name.endsWith("_clusters")) &&
      rows.some((at) => !said.has(cellText(cells[at])));
    const columns = table.columns.filter(isNews);
    if (!columns.length) return null;
    // A gene's markers are those of a cluster of samples, which a bare number would not tell.
    const factOf = ({ name, label, cells: { [rows[0]]: cell } }) =>
      name === "cluster" && report.cards[table.clusterAxis]?.has(cell)
        ? clusterLink(report, table.clusterAxis, cell)
        : fact(label, cellText(cell));
    const lines =
      rows.length === 1
        ? columns.map(factOf)
        : rows.slice(0, MOST_ROWS_ABOUT).map((at) => rowLine(columns, at));
    const rest =
      rows.length > MOST_ROWS_ABOUT &&
      el("small", {}, `and ${counted(rows.length - MOST_ROWS_ABOUT, "more row")} in the table`);
    return el("div", { class: "about", "data-name": table.name }, el("h4", {}, table.title), lines, rest);
  });
}

function rowLine([first, ...others], at) {
  const figures = others
    .filter(({ cells }) => cellText(cells[at]))
    .map(({ label, cells }) => `${label} ${cellText(cells[at]).replace(" ", "\u00a0")}`);
  return el("p", {}, cellText(first.cells[at]), el("small", {}, figures.join(" · ")));
}
