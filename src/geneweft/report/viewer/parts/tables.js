// The folder's tables, a page at a time: to sort, filter, select from and download.

import { button, el, fill, searchBox } from "../dom.js";
import { downloadSheet, sheetLine } from "../exports.js";
import { cellText, counted, shortestSingle, withCommas } from "../words.js";
import { columnOf, isNumeric, rowsOf, selectionTest, shownColumns } from "./table-rows.js";

const PAGE_ROWS = 15;
const PRINTED_ROWS = 20;
const PRINTED_COLUMNS = 12;
const LONG_CELL = 60; // letters

export function tableSection(report) {
  const { tables } = report.content;
  const views = new Map(); // each keeps its search and its order while another is open
  const body = el("div", { role: "tabpanel" });
  const tabs = tables.map((table) => {
    const label = [table.title, el("small", {}, withCommas(table.rowCount))];
    return button(label, () => openTable(report, table.name), { role: "tab" });
  });
  function update() {
    const table = tables.find(({ name }) => name === report.table) ?? tables[0];
    tabs.forEach((tab, index) => tab.setAttribute("aria-selected", tables[index] === table));
    if (!views.has(table)) views.set(table, tableView(report, table));
    const { node, refresh } = views.get(table);
    if (body.firstChild !== node) fill(body, node);
    refresh();
  }
  report.addEventListener("table", update);
  report.addEventListener("selection", update);
  update();
  return [
    el("h2", {}, "Tables"),
    el("div", { class: "on-screen" }, el("div", { class: "tabs", role: "tablist" }, tabs), body),
  ];
}

export function openTable(report, name) {
  report.table = name;
  report.announce("table");
}

// The first rows of every table.
export function printedTables(report) {
  return report.content.tables.map((table) => {
    const columns = shownColumns(report, table).filter(({ cells }) =>
      cells.slice(0, PRINTED_ROWS).every((cell) => !(cell.length > 4 * LONG_CELL)),
    );
    const rows = [...table.columns[0].cells.slice(0, PRINTED_ROWS).keys()];
    const line = (tag, textOf) =>
      el(
        "tr",
        {},
        columns.slice(0, PRINTED_COLUMNS).map((column) => el(tag, { class: kindOf(column) }, textOf(column))),
      );
    const body = rows.map((row) => line("td", ({ cells }) => cellText(cells[row])));
    const extent = `${rows.length < table.rowCount ? `the first ${rows.length} of ` : ""}${counted(table.rowCount, "row")} of ${table.file}`;
    return [
      el("h3", {}, table.title, el("small", {}, extent)),
      el(
        "table",
        {},
        el(
          "thead",
          {},
          line("th", ({ label }) => label),
        ),
        el("tbody", {}, body),
      ),
    ];
  });
}

function kindOf(column) {
  return isNumeric(column) ? "number" : "text";
}

function tableView(report, table) {
  const columns = shownColumns(report, table);
  const state = {
    query: "",
    filters: columns.map(() => ""),
    sortedBy: null,
    direction: 1,
    first: 0,
    isNarrowed: false,
  };
  const [body, foot] = [el("tbody", {}), el("p", { class: "foot" })];
  const narrow = el("input", { type: "checkbox", onchange: () => choose({ isNarrowed: narrow.checked }) });
  const narrowing = el("label", {}, narrow, "Only the selection");
  let rows, followed;

  function choose(change) {
    Object.assign(state, change, { first: 0 });
    rows = rowsOf(columns, state, state.isNarrowed && selectionTest(table, report.selection));
    headings.forEach((heading, index) => {
      heading.ariaSort = index !== state.sortedBy ? "none" : state.direction > 0 ? "ascending" : "descending";
    });
    turn(0);
  }

  // A selection made elsewhere narrows the table to its rows; one made here only marks them.
  function refresh() {
    const { selection } = report;
    if (rows && selection === followed) return;
    followed = selection;
    const isSelected = selectionTest(table, selection);
    narrowing.hidden = !isSelected;
    narrow.checked =
      Boolean(isSelected) &&
      selection.source !== table &&
      table.columns[0].cells.some((_, row) => isSelected(row));
    if (rows && !narrow.checked && (!state.isNarrowed || selection?.source === table)) turn(0);
    else choose({ isNarrowed: narrow.checked });
    narrow.checked = state.isNarrowed;
  }

  function turn(rowsOn) {
    state.first += rowsOn;
    const page = rows.slice(state.first, state.first + PAGE_ROWS);
    const isSelected = !state.isNarrowed && selectionTest(table, report.selection);
    const line = (row) =>
      el(
        "tr",
        { class: isSelected && isSelected(row) && "chosen" },
        columns.map((column) => cellOf(report, table, column, row)),
      );
    fill(body, page.map(line));
    const last = state.first + page.length;
    const paging = [
      button("Previous", () => turn(-PAGE_ROWS), { disabled: state.first === 0 }),
      button("Next", () => turn(PAGE_ROWS), { disabled: last === rows.length }),
    ];
    const range = rows.length > PAGE_ROWS && `${withCommas(state.first + 1)}–${withCommas(last)} of `;
    fill(
      foot,
      el("span", { role: "status" }, `${range || ""}${counted(rows.length, "row")}`),
      range && paging,
      table.remark,
    );
  }

  const headings = columns.map((column, index) => {
    const sort = () =>
      choose({ sortedBy: index, direction: state.sortedBy === index ? -state.direction : 1 });
    return el("th", { class: kindOf(column) }, button(column.label, sort, { title: column.help }));
  });
  const filters = columns.map((column, index) => {
    const look = { placeholder: isNumeric(column) ? "= < >" : "filter", size: 1 };
    return el(
      "td",
      {},
      searchBox(
        `Filter by ${column.label}`,
        (query) => choose({ filters: state.filters.with(index, query) }),
        look,
      ),
    );
  });
  const exact = (cells, row) => (cells instanceof Float32Array ? shortestSingle(cells[row]) : cells[row]);
  const lines = () =>
    [
      table.columns.map(({ name }) => name),
      ...rows.map((row) => table.columns.map(({ cells }) => exact(cells, row))),
    ].map(sheetLine);
  const selectRows = () => {
    const { cells } = columnOf(table, table.idName);
    report.choose({
      axis: table.idAxis,
      ids: rows.map((row) => cells[row]),
      title: `From ${table.title}`,
      source: table,
    });
  };
  const controls = [
    searchBox("Search this table", (query) => choose({ query })),
    narrowing,
    table.idAxis && button(`Select these ${report.content[table.idAxis].noun}s`, selectRows),
    button("Download", () => downloadSheet(table.name, lines())),
  ];
  const grid = el(
    "table",
    {},
    el("thead", {}, el("tr", {}, headings), el("tr", { class: "filters" }, filters)),
    body,
  );
  return {
    node: el(
      "div",
      {},
      el("div", { class: "toolbar" }, controls),
      el("div", { class: "scroller" }, grid),
      foot,
    ),
    refresh,
  };
}

function cellOf(report, table, column, row) {
  const cell = column.cells[row];
  const text = cellText(cell);
  const link = (selection, title) =>
    button(text, () => report.choose({ ...selection(), source: table }), { class: "link", title });
  let content = text;
  if (column.name === "cluster" && report.cards[table.clusterAxis]?.has(cell)) {
    content = link(
      () => report.ofCluster(table.clusterAxis, cell),
      report.clusterTitle(table.clusterAxis, cell),
    );
  } else if (column.name === table.idName && table.idAxis)
    content = link(() => ({ axis: table.idAxis, ids: [cell] }));
  else if (text.length > LONG_CELL) content = el("details", {}, el("summary", {}, text));
  return el("td", { class: kindOf(column) }, content);
}
