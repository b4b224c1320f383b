// A card for each cluster of genes or of samples, the most notable first and a few at a time.

import { chartView, figureOf, saveButton } from "../charts/chart.js";
import { profileChart, usualLayout } from "../charts/profile.js";
import { button, el, fill, menu, searchBox } from "../dom.js";
import { inkOn } from "../heat-map/pen.js";
import { showInHeatMap } from "../links.js";
import { capitalised, counted, folded, withCommas } from "../words.js";
import { evidenceOf, figuresOf } from "./evidence.js";
import { columnOf } from "./table-rows.js";

export const CARD_PARTS = { genes: "clusters", samples: "groups" };
const MORE_CARDS = 48;
const SIGNIFICANT_FDR = 0.05;
const CARD_ORDERS = {
  evidence: (card) => card.rank,
  number: (card) => card.number,
  size: (card) => -card.size,
  stability: (card) => -(card.score?.[1] ?? 0),
};

export function clusterCards(report, axis, leadingCharts) {
  const { cards, clusterNoun } = report.content[axis];
  const heading = document.getElementById(CARD_PARTS[axis]).getAttribute("aria-label");
  const isWhole = axis === "samples" || report.content.kind === "experiment";
  const cardsAtFirst = isWhole ? 12 : leadingCharts.length ? 4 : 6;
  const state = { query: "", order: "evidence", pattern: "", most: cardsAtFirst };
  const [grid, foot] = [el("div", { class: "cards" }), el("p", { class: "foot" })];
  const figures = leadingCharts.map((chart) => figureOf(report, chart));

  function update(change) {
    Object.assign(state, change);
    const key = CARD_ORDERS[state.order];
    const inOrder = cards
      .filter((card) => !state.pattern || String(card.pattern) === state.pattern)
      .sort((one, other) => key(one) - key(other));
    const found = state.query ? matching(report, axis, inOrder, folded(state.query)) : inOrder;
    fill(
      grid,
      found.slice(0, state.most).map((card) => cardOf(report, axis, card)),
    );
    const more = button("Show more", () => update({ most: state.most + MORE_CARDS }));
    fill(
      foot,
      `${withCommas(grid.children.length)} of ${counted(found.length, clusterNoun)}`,
      found.length > state.most && more,
    );
    outline();
  }

  function outline() {
    const chosen = report.selection?.axis === axis && report.selection.cluster;
    for (const card of grid.children) card.classList.toggle("chosen", +card.dataset.number === chosen);
  }

  report.addEventListener("selection", outline);
  update({});
  const orders = Object.keys(CARD_ORDERS).filter(
    (name) => name !== "stability" || cards.some((card) => card.score),
  );
  const patterns = [...new Set(cards.map((card) => card.pattern))].filter(Boolean).sort((a, b) => a - b);
  const patternOptions = [["", "all"], ...patterns.map((pattern) => [pattern, String(pattern)])];
  const hasMore = cards.length > cardsAtFirst;
  const controls = [
    searchBox("Number, term or gene", (query) => update({ query })),
    menu(
      "Sort by",
      orders.map((name) => [name, name]),
      state.order,
      (order) => update({ order }),
    ),
    patterns.length > 1 &&
      patterns.length < cards.length &&
      menu("Broad pattern", patternOptions, "", (pattern) => update({ pattern })),
  ];
  const all = el("div", {}, grid, hasMore && foot);
  return [
    el("div", { class: "heading" }, el("h2", {}, heading), hasMore && controls),
    figures.length ? el("div", { class: "beside" }, all, el("div", { class: "leading" }, figures)) : all,
  ];
}

// The cards whose own words, significant terms or genes' names hold the query; else those whose genes'
// descriptions do, most often first.
function matching(report, axis, cards, query) {
  if (/^\d+$/.test(query)) return cards.filter((card) => card.number === +query);
  const { names, symbols, descriptions, labels } = report.content[axis];
  const found = new Set(
    labels.filter((_, row) => [names[row], symbols?.[row] ?? ""].some((name) => folded(name) === query)),
  );
  for (const table of report.content.tables.filter((one) => one.clusterAxis === axis && !one.idAxis)) {
    const [clusters, fdr] = ["cluster", "fdr"].map((name) => columnOf(table, name)?.cells);
    for (const { cells } of table.columns.filter(({ name }) => name === "term" || name === "name")) {
      cells.forEach(
        (cell, row) =>
          !(fdr?.[row] > SIGNIFICANT_FDR) && folded(String(cell)).includes(query) && found.add(clusters[row]),
      );
    }
  }
  const wordsOf = (card) => [
    report.clusterTitle(axis, card.number),
    ...card.highlights,
    ...card.motifs.flatMap((motif) => [motif.consensus, motif.pattern, motif.best_match]),
  ];
  const named = cards.filter(
    (card) => found.has(card.number) || folded(wordsOf(card).join("\n")).includes(query),
  );
  if (named.length || !descriptions) return named;
  const counts = new Map();
  descriptions.forEach(
    (text, row) =>
      folded(text).includes(query) && counts.set(labels[row], (counts.get(labels[row]) ?? 0) + 1),
  );
  return cards
    .filter((card) => counts.has(card.number))
    .sort((one, other) => counts.get(other.number) - counts.get(one.number));
}

function cardOf(report, axis, card) {
  const { number, name, colour } = card;
  const title = report.clusterTitle(axis, number);
  const describe = () =>
    profileChart(report, report.membersOf(axis, number), {
      layout: usualLayout(report, card),
      colour,
      geneCluster: number,
    });
  const profile =
    axis === "genes" && chartView(report, describe, { label: `Profile of ${title}`, follows: true });
  const badge = el(
    "span",
    { class: "badge", style: `background:${colour};color:${inkOn(colour)}` },
    String(number),
  );
  const label = el(
    "span",
    {},
    name.replaceAll("_", "_\u200b") || `${capitalised(report.content[axis].clusterNoun)} ${number}`,
  );
  const select = () => report.choose(report.ofCluster(axis, number));
  return el(
    "article",
    { class: "card", "data-number": number },
    el(
      "h3",
      {},
      button([badge, label], select, { class: "link", "aria-label": title }),
      profile && saveButton(profile, `profile_${number}`, title),
    ),
    el("small", {}, figuresOf(report, axis, card)),
    profile,
    evidenceOf(report, card, 3),
    axis === "genes" &&
      button("Show in the heat map", () => showInHeatMap(report, select), { class: "link onward" }),
  );
}
