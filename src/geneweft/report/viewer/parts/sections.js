// Any result: its findings are in the page already, and here it gets its charts and links to its tables.

import { figureOf } from "../charts/chart.js";
import { pcaFigure } from "../charts/pca.js";
import { button, el } from "../dom.js";
import { goToPart } from "../links.js";
import { openTable } from "./tables.js";

export function resultSection(report, { charts, tables, hasPca }) {
  const figures = [hasPca && pcaFigure(report), ...charts.map((chart) => figureOf(report, chart))].filter(
    Boolean,
  );
  const links = report.content.tables
    .filter(({ name }) => tables.includes(name))
    .map(({ name, title }) =>
      button(title, () => goToPart(report, "tables", () => openTable(report, name)), { class: "link" }),
    );
  return [
    figures.length > 0 && el("div", { class: "figures" }, figures),
    links.length > 0 && el("p", { class: "foot onward" }, links.length > 1 ? "Tables:" : "Table:", links),
  ];
}
