// Unpack the data, and fill each part of the page.

import { figureOf } from "./charts/chart.js";
import { el, fill } from "./dom.js";
import { copyButton } from "./exports.js";
import { Matrix } from "./heat-map/matrix.js";
import { heatMapSection } from "./heat-map/section.js";
import { Viewer } from "./heat-map/viewer.js";
import { followAddress, goToPart, hasAddress, linkTo } from "./links.js";
import { CARD_PARTS, clusterCards } from "./parts/cards.js";
import { geneSearch } from "./parts/search.js";
import { resultSection } from "./parts/sections.js";
import { fillSidePanel } from "./parts/side-panel.js";
import { printedTables, tableSection } from "./parts/tables.js";
import { Report } from "./report.js";
import { unpackCells, unpackContent } from "./unpack.js";

const PRINT_WIDTH = 690; // pixels, within the margins of A4 and of US Letter

async function openReport() {
  const content = await unpackContent();
  const { storage, shading, genes, samples } = content;
  if (!storage) return new Report(content);
  const cells = await unpackCells(storage.type, genes.names.length * storage.samples.length);
  return new Viewer(content, new Matrix(cells, storage, shading, samples.names.length));
}

function addTo(id, ...children) {
  const part = document.getElementById(id);
  part?.append(...children.flat(Infinity).filter(Boolean));
}

// Charts that show a main finding lie beside the cards of their axis, or else under the findings.
function showAnswer(report) {
  for (const [axis, id] of Object.entries(CARD_PARTS)) {
    const results = report.content.sections.filter((section) => section.axis === axis && report.matrix);
    const leading = results.flatMap(({ charts }) => charts.filter((chart) => chart.leads));
    if (document.getElementById(id)) addTo(id, clusterCards(report, axis, leading));
    else if (leading.length)
      addTo(
        "findings",
        el(
          "div",
          { class: "figures" },
          leading.map((chart) => figureOf(report, chart)),
        ),
      );
  }
}

function showParts(report) {
  showAnswer(report);
  if (report.matrix) {
    const { map, children } = heatMapSection(report);
    addTo("heat-map", children);
    map.draw();
    window.heatMap = map; // a handle for tests and benchmarks
  }
  for (const section of report.content.sections) addTo(section.id, resultSection(report, section));
  if (report.content.tables.length) addTo("tables", tableSection(report));
  for (const text of document.querySelectorAll("[data-copy]"))
    text.after(copyButton(text.dataset.copy, () => text.innerText));
  fillSidePanel(report, document.querySelector("aside"));
  const tools = [
    report.content.genes.names.length > 0 && geneSearch(report),
    hasAddress && copyButton("Copy link", () => linkTo(report)),
  ];
  document.querySelector("header").append(...tools.filter(Boolean));
}

function listenToPage(report) {
  // In a notebook's frame, a plain link would load the notebook itself.
  for (const link of document.querySelectorAll("a[href^='#']")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      goToPart(report, link.getAttribute("href").slice(1));
    });
  }
  addEventListener(
    "keydown",
    (event) => event.key === "Escape" && !event.target.matches("input") && report.clear(),
  );
  const printed = el("div", { class: "in-print" });
  addTo("tables", printed);
  addEventListener("beforeprint", () => {
    fill(printed, printedTables(report));
    document.querySelector("#notes")?.setAttribute("open", "");
    for (const view of document.querySelectorAll("chart-view")) {
      if (view.closest("figure.wide")) view.redraw(PRINT_WIDTH);
      view.paint();
    }
  });
  addEventListener("afterprint", () => {
    fill(printed);
    for (const view of document.querySelectorAll("figure.wide chart-view")) view.redraw();
  });
  followAddress(report);
}

const status = document.querySelector(".status");
try {
  const report = await openReport();
  showParts(report);
  status.remove();
  listenToPage(report);
  document.body.classList.add("ready");
} catch (error) {
  const advice = "The file may be incomplete, or the browser older than 2023.";
  fill(status, `The report could not be opened. ${advice} (${error})`).classList.add("failure");
  throw error;
}
