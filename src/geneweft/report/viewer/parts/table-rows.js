// The rows of a table that pass its filters, in order. Filters look at what is shown.

import { cellText, folded } from "../words.js";

const naturally = new Intl.Collator("en", { numeric: true }).compare;
const COMPARISONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

export function columnOf(table, name) {
  return table.columns.find((column) => column.name === name);
}

export function isNumeric({ cells }) {
  return !Array.isArray(cells);
}

// The table's columns with the symbols beside the genes' ids, whether or not it has its own.
export function shownColumns(report, table) {
  if (table.idAxis !== "genes") return table.columns;
  const [ids, { symbols }] = [columnOf(table, table.idName), report.content.genes];
  const symbolOf = (id) => symbols[report.rowsOf("genes", id)[0]] ?? "";
  const named = table.columns.find(({ name }) => /symbol/i.test(name)) ?? {
    name: "symbol",
    label: "symbol",
    cells: symbols ? ids.cells.map(symbolOf) : [],
  };
  if (!named.cells.some(Boolean)) return table.columns;
  const others = table.columns.filter((column) => column !== named);
  return others.toSpliced(others.indexOf(ids) + 1, 0, named);
}

function textsOf(column) {
  return (column.texts ??= Array.from(column.cells, (cell) => folded(cellText(cell)).replace(/^−/, "-")));
}

// A number or a comparison for numbers. For text, the cells that equal it if some do, and else that hold it.
function columnTest(column, query) {
  const wanted = folded(query).replaceAll("−", "-");
  const [, sign, bound] = wanted.match(/^([<>]=?)\s*(.*)$/) ?? [];
  if (sign && isNumeric(column)) return (row) => !bound || COMPARISONS[sign](column.cells[row], +bound);
  const texts = textsOf(column);
  if (isNumeric(column)) return (row) => column.cells[row] === +wanted || texts[row] === wanted;
  return texts.includes(wanted) ? (row) => texts[row] === wanted : (row) => texts[row].includes(wanted);
}

// A search finds words anywhere, but only whole numbers: "3" is not found in 0.38.
function searchTest(columns, query) {
  const wanted = folded(query).replaceAll("−", "-");
  const isNumber = Number.isFinite(+wanted);
  const tests = columns
    .filter((column) => isNumber || !isNumeric(column))
    .map((column) => {
      const texts = textsOf(column);
      return isNumber ? (row) => texts[row] === wanted : (row) => texts[row].includes(wanted);
    });
  return (row) => tests.some((test) => test(row));
}

// Whether a row is about what is selected; null if the table knows nothing of such things.
export function selectionTest(table, selection) {
  if (!selection) return null;
  const [ids, clusters] = [table.idName, "cluster"].map((name) => columnOf(table, name)?.cells);
  if (table.idAxis === selection.axis && selection.ids.size) return (row) => selection.ids.has(ids[row]);
  if (table.clusterAxis === selection.axis && "cluster" in selection)
    return (row) => clusters[row] === selection.cluster;
  return null;
}

export function rowsOf(columns, { query, filters, sortedBy, direction }, isWanted) {
  const tests = [
    isWanted,
    query && searchTest(columns, query),
    ...filters.map((filter, index) => filter && columnTest(columns[index], filter)),
  ].filter(Boolean);
  const rows = [...columns[0].cells.keys()].filter((row) => tests.every((test) => test(row)));
  if (!columns[sortedBy]) return rows;
  // Dates and times have `ranks`. Empty cells come last in either direction.
  const keys = columns[sortedBy].ranks ?? columns[sortedBy].cells;
  const isEmpty = (row) => keys[row] === "" || Number.isNaN(keys[row]);
  const compare = (one, other) =>
    Number.isNaN(one - other) ? naturally(String(one), String(other)) : one - other;
  return rows.sort((a, b) => isEmpty(a) - isEmpty(b) || direction * compare(keys[a], keys[b]));
}
