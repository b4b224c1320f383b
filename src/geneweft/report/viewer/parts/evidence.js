// What speaks for or against a cluster, and the genes that stand for it. Cards and the side panel show it.

import { logoOf } from "../charts/logo.js";
import { button, el, swatch } from "../dom.js";
import { capitalised, counted, short } from "../words.js";

const LONGEST_SHORT_NAME = 9;
const SCORE_HELP = {
  Stability: "How well it comes back when the data are resampled, from 0 to 1",
  Confidence: "How often its members stay together when the data are resampled, from 0 to 1",
};

export function evidenceOf(report, card, most) {
  // Several probes may share a symbol.
  const names = card.genes.map((row) => report.nameOf("genes", row));
  const genes = card.genes.filter((_, place) => names.indexOf(names[place]) === place);
  const areShort = names.every((name) => name.length <= LONGEST_SHORT_NAME);
  const unbroken = (text) => capitalised(text).replace(/ ([=<]) /g, "\u00a0$1\u00a0");
  const remarks = [
    card.cautions.map((text) => el("li", { class: "caution" }, capitalised(text))),
    card.highlights.slice(0, most).map((text) => el("li", {}, unbroken(text))),
  ].flat();
  return [
    remarks.length > 0 && el("ul", { class: "remarks" }, remarks),
    card.terms.length > 0 && el("ul", { class: "terms" }, card.terms.slice(0, most).map(termLine)),
    card.motifs.slice(0, 1).map(motifLine),
    geneChips(report, card.genesLabel, areShort ? genes : genes.slice(0, most)),
  ];
}

// Its size, and how stable it is.
export function figuresOf(report, axis, { size, score }) {
  const text = counted(size, report.content[axis].noun);
  if (!score) return text;
  const [name, value] = score;
  return [`${text} · `, el("span", { title: SCORE_HELP[name] }, `${name.toLowerCase()} ${value.toFixed(2)}`)];
}

export function clusterLink(report, axis, number) {
  const label = [swatch(report.cards[axis].get(number).colour), report.clusterTitle(axis, number)];
  return button(label, () => report.choose(report.ofCluster(axis, number)), { class: "link cluster" });
}

// A labelled line of genes, each of which opens its own view.
export function geneChips(report, label, rows, noteOf = () => null) {
  const { names, descriptions } = report.content.genes;
  const chip = (row) => {
    const title = `${names[row]} ${descriptions?.[row] ?? ""}`;
    return button([report.nameOf("genes", row), noteOf(row)], () => report.choose({ rows: [row] }), {
      class: "chip",
      title,
    });
  };
  return rows?.length > 0 && el("div", { class: "chips" }, el("small", {}, label), rows.map(chip));
}

function termLine(term) {
  return el(
    "li",
    { title: `${term.term}: ${term.overlap} of its ${counted(term.term_size, "gene")} are here` },
    el("span", {}, term.name.replaceAll("_", " ")),
    " ",
    el("small", {}, `FDR ${short(term.fdr, 2)}`),
  );
}

function motifLine(motif) {
  const letters = motif.pattern ?? motif.consensus;
  const name = motif.best_match ? `${letters}, like ${motif.best_match}` : letters;
  const support = `in ${counted(motif.with_motif, "promoter")} · p ${short(motif.p_corrected, 2)}`;
  return el("div", { class: "motif" }, logoOf(motif), el("div", {}, name, el("small", {}, support)));
}
