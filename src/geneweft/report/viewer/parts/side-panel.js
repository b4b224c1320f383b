// The panel that is always in view: what is selected, and ways to take it away; or else the study's design.

import { chartView, saveButton } from "../charts/chart.js";
import { layoutsOf, profileChart, usualLayout } from "../charts/profile.js";
import { button, el, fill, menu, swatch } from "../dom.js";
import { copyButton, downloadSheet, sheetLine } from "../exports.js";
import { ACCENT } from "../heat-map/pen.js";
import { showInHeatMap } from "../links.js";
import { counted, withCommas } from "../words.js";
import { clusterLink, evidenceOf, figuresOf, geneChips } from "./evidence.js";
import { clusterOfItem, neighbourChips, rowsAbout } from "./one-item.js";

const MOST_LISTED = 200;

export function fillSidePanel(report, aside) {
  const [study, panel] = [aside.firstElementChild, el("div", { class: "selection" })];
  const state = { layout: null };
  aside.append(panel);
  report.addEventListener("selection", () => {
    const wasFocused = panel.contains(document.activeElement);
    study.hidden = Boolean(report.selection);
    document.body.classList.toggle("has-selection", study.hidden);
    fill(panel, report.selection && selected(report, state));
    if (wasFocused && !report.selection) document.querySelector("header input")?.focus();
    aside.scrollTop = 0;
  });
}

function selected(report, state) {
  const { axis, rows, ids, cluster, title } = report.selection;
  const { noun, descriptions } = report.content[axis];
  const card = report.cards[axis].get(cluster);
  const isOne = ids.size === 1 && rows.length <= 1 && !card;
  const [id] = ids;
  const name = isOne ? (rows.length ? report.nameOf(axis, rows[0]) : id) : (title ?? `Selected ${noun}s`);
  const close = button("×", () => report.clear(), { class: "close", "aria-label": "Clear the selection" });
  const count = card
    ? figuresOf(report, axis, card)
    : isOne
      ? name === id
        ? noun
        : id
      : counted(Math.max(ids.size, rows.length), noun);
  const heading = [
    el("h3", {}, card && swatch(card.colour), el("span", {}, name), close),
    (report.matrix || ids.size > 0) && el("p", { class: "count", role: "status" }, count),
    isOne && descriptions?.[rows[0]] ? el("p", {}, descriptions[rows[0]]) : null,
    searchRemarks(report),
  ];
  if (!ids.size) return heading;
  const hasProfile = axis === "genes" && rows.length > 0;
  return [
    heading,
    isOne && clusterOfItem(report, axis, rows[0]),
    hasProfile && profileWithMenu(report, state, rows, card, name),
    el("div", { class: "actions" }, actions(report, name)),
    isOne
      ? rowsAbout(report, axis, id, rows[0])
      : card
        ? evidenceOf(report, card, Infinity)
        : mainClusters(report, axis, rows),
    isOne ? hasProfile && neighbourChips(report, rows[0]) : memberList(report),
  ];
}

// What a search did not find, in full, and what the reader may have meant.
function searchRemarks(report) {
  const { unknown = [], setAside = [], similar, mention = [], query } = report.selection;
  const { noun } = report.content.genes;
  const block = (kind, heading, lines, names) =>
    lines.length > 0 &&
    el(
      "div",
      { class: `remark ${kind}` },
      el("b", {}, heading),
      el("p", {}, lines.join("\n")),
      names.length > 1 && copyButton("Copy", () => names.map((name) => sheetLine([name])).join("")),
    );
  const described = () => report.choose({ title: `Described as “${query}”`, rows: mention });
  return [
    block(
      "unknown",
      unknown.length > 1 ? `No such ${noun}s (${withCommas(unknown.length)})` : `No such ${noun}`,
      unknown,
      unknown,
    ),
    block(
      "set-aside",
      "Set aside before the analysis",
      setAside.map(([name, reason]) => `${name} (${reason})`),
      setAside.map(([name]) => name),
    ),
    geneChips(report, "Similar names", similar),
    mention.length > 0 &&
      button(`${counted(mention.length, "description")} with “${query}”`, described, { class: "link" }),
  ];
}

// One gene is shown at its own level, and several as the heat map shows them.
function profileWithMenu(report, state, rows, card, title) {
  const layout = () =>
    state.layout ??
    usualLayout(
      report,
      card ?? (rows.length === 1 ? report.cards.genes.get(report.genes.labels[rows[0]]) : null),
    );
  const look = { colour: card?.colour ?? ACCENT, height: 130, ...(rows.length === 1 && { show: "values" }) };
  const view = chartView(report, () => profileChart(report, rows, { ...look, layout: layout() }), {
    label: `Profile of ${title}`,
    follows: true,
  });
  const choose = (chosen) => {
    state.layout = chosen;
    view.redraw();
  };
  const choices = menu(rows.length > 1 ? "Mean by" : "Values by", layoutsOf(report), layout(), choose);
  return el(
    "div",
    { class: "profile" },
    el("div", { class: "heading" }, choices, saveButton(view, "profile", title)),
    view,
  );
}

// In the order of the heat map; then those that it lacks.
function inMapOrder(report) {
  const { axis, rows, ids } = report.selection;
  const place = (row) => report[axis].places[row] >>> 0;
  const sorted = rows.toSorted((one, other) => place(one) - place(other));
  const lacking = [...ids].filter((id) => !report.rowsOf(axis, id).length);
  return { rows: sorted, ids: [...sorted.map((row) => report.content[axis].names[row]), ...lacking] };
}

function actions(report, title) {
  const { axis, rows } = report.selection;
  return [
    copyButton("Copy ids", () =>
      inMapOrder(report)
        .ids.map((id) => sheetLine([id]))
        .join(""),
    ),
    axis === "genes" &&
      rows.length > 0 &&
      button("Download", () => downloadSheet(title, sheetOf(report, inMapOrder(report).rows))),
    rows.length > 0 &&
      button("Heat map", () => showInHeatMap(report, () => report.reveal()), {
        title: "Show in the heat map",
      }),
  ];
}

// The clusters that hold most of the rows.
function mainClusters(report, axis, rows) {
  const { labels } = report.content[axis];
  const counts = new Map();
  for (const row of rows) counts.set(labels[row], (counts.get(labels[row]) ?? 0) + 1);
  const main = [...counts]
    .filter(([number]) => report.cards[axis].has(number))
    .sort((one, other) => other[1] - one[1]);
  const lines = main
    .slice(0, 4)
    .map(([number, count]) =>
      el("li", {}, clusterLink(report, axis, number), el("small", {}, withCommas(count))),
    );
  return lines.length > 0 && el("ul", { class: "cluster-links" }, lines);
}

function memberList(report) {
  const { axis } = report.selection;
  const { rows, ids } = inMapOrder(report);
  const line = (id, at) => {
    const row = rows[at];
    const description = report.content[axis].descriptions?.[row];
    const open = () => report.choose(row === undefined ? { axis, ids: [id] } : { axis, rows: [row] });
    return el(
      "li",
      { title: description },
      button(row === undefined ? id : report.nameOf(axis, row), open, { class: "link" }),
      el("small", {}, description),
    );
  };
  const rest =
    ids.length > MOST_LISTED &&
    el("li", {}, el("small", {}, `and ${withCommas(ids.length - MOST_LISTED)} more`));
  return el("ul", { class: "members" }, ids.slice(0, MOST_LISTED).map(line), rest);
}

function sheetOf({ genes, samples, matrix }, rows) {
  const columns = [[matrix.rounded ? "id (values are rounded)" : "id", (row) => genes.names[row]]];
  if (genes.symbols) columns.push(["symbol", (row) => genes.symbols[row]]);
  if (genes.descriptions) columns.push(["description", (row) => genes.descriptions[row]]);
  if (genes.cards.length) columns.push(["cluster", (row) => genes.labels[row]]);
  for (const sample of samples.order)
    columns.push([samples.names[sample], (row) => matrix.value(row, matrix.columnOf[sample])]);
  const header = sheetLine(columns.map(([name]) => name));
  return [header, ...rows.map((row) => sheetLine(columns.map(([, cellOf]) => cellOf(row))))];
}
