// The names of genes and samples where there is room for them, and otherwise those of the clusters.

import { ACCENT, FAINT, INK, box } from "./pen.js";
import { counted } from "../words.js";

const LEAST_NAME_PITCH = 7.5;
const LABEL_INDENT = 12;
const CALLOUT_LINE = 14;
const LONGEST_NUDGE = 12;
const MOST_PROMINENT = 15;

function typeSize(axis) {
  return axis.pitch < LEAST_NAME_PITCH ? 0 : Math.max(7, Math.min(12, Math.floor(axis.pitch) - 1));
}

// The { item, middle } of each place whose middle is on screen.
function onScreen(axis) {
  const shown = [];
  for (let place = Math.round(axis.from); place < Math.round(axis.to); place++) {
    const middle = axis.pixelOf(place + 0.5);
    if (middle - axis.offset >= typeSize(axis) / 2) shown.push({ item: axis.order[place], middle });
  }
  return shown;
}

export function showsNames(axis) {
  return typeSize(axis) > 0;
}

// Where the samples' own names do not fit, those of their groups.
function drawGroupNames(pen, samples, area, runs) {
  pen.font(11);
  for (const { label, start, end } of runs) {
    const [left, right] = [Math.max(start, samples.from), Math.min(end, samples.to)].map((at) =>
      samples.pixelOf(at),
    );
    const name = samples.groupNames[label] ?? "";
    const text = pen.fitted(name, right - left - 4);
    if (text === name || text.length > 5) pen.text(text, (left + right) / 2, area.top + 14, INK, "center");
  }
}

export function drawSampleNames(pen, samples, area, runs) {
  if (!typeSize(samples)) return drawGroupNames(pen, samples, area, runs);
  const shown = onScreen(samples);
  const names = shown.map(({ item }) => samples.shortNames[item]);
  pen
    .font(Math.min(11, typeSize(samples)))
    .toldApart(names, area.height - 12)
    .forEach((name, at) => {
      pen.uprightText(name, shown[at].middle, area.top + 8, samples.isMarked[shown[at].item] ? ACCENT : INK);
    });
}

export function drawGeneNames(pen, viewer, area) {
  const { genes } = viewer;
  const [left, room] = [area.left + LABEL_INDENT, area.width - LABEL_INDENT];
  const shown = onScreen(genes);
  const names = pen.font(typeSize(genes)).toldApart(
    shown.map(({ item }) => viewer.nameOf("genes", item)),
    room,
  );
  const indent = Math.max(...names.map((name) => pen.width(name))) + 8;
  shown.forEach(({ item, middle }, at) => {
    pen.text(names[at], left, middle, genes.isMarked[item] ? ACCENT : INK);
    const more = genes.descriptions?.[item] || (genes.symbols?.[item] ? genes.names[item] : "");
    if (room - indent > 40) pen.text(pen.fitted(more, room - indent), left + indent, middle, FAINT);
  });
}

// Label the most notable clusters that fit beside their rows. Gives the labels' areas, for clicks.
export function drawCallouts(pen, viewer, area, mainRuns) {
  const { genes } = viewer;
  const placed = [];
  const inView = mainRuns.filter(({ start, end }) => end > genes.from && start < genes.to);
  const isCrowded = inView.length * CALLOUT_LINE > area.height;
  const hasTerms = inView.some(({ card }) => card.terms.length);
  for (const { card, start, end } of inView) {
    if (isCrowded && hasTerms && card.number && !isNotable(card)) continue;
    const top = genes.pixelOf(Math.max(start, genes.from));
    const bottom = genes.pixelOf(Math.min(end, genes.to));
    const lines = linesOf(pen, viewer, card, area.width - 16, bottom - top > 2 * CALLOUT_LINE);
    const hasTwoLines = lines.length > 1;
    const height = CALLOUT_LINE * (1 + hasTwoLines) + (isCrowded ? 4 : 0);
    const y = freeTop(placed, (top + bottom - height) / 2, height, area);
    if (y === null) continue;
    placed.push({ ...box(area.left, y, area.width, height), number: card.number });
    pen.fill(box(area.left + 7, top, 3, Math.max(2, bottom - top - 1)), card.colour);
    drawCallout(pen, card, lines, area.left + 16, y + (height - CALLOUT_LINE * hasTwoLines) / 2, area.right);
  }
  return placed;
}

function isNotable({ terms, motifs, rank }) {
  return terms.length > 0 || motifs.length > 0 || rank < MOST_PROMINENT;
}

// Where a label can lie: where it wants to, or else just clear of the one that is in its way.
function freeTop(placed, wanted, height, area) {
  const inTheWay = (y) => placed.find((other) => y < other.bottom && y + height > other.top);
  const within = (y) => Math.max(area.top, Math.min(area.bottom - height, y));
  const other = inTheWay(within(wanted));
  if (!other) return within(wanted);
  const y = within(wanted + height / 2 > other.top + other.height / 2 ? other.bottom : other.top - height);
  return inTheWay(y) || Math.abs(y - wanted) > LONGEST_NUDGE ? null : y;
}

// One or two lines, { text, size, ink }. A long term runs on to the second.
function linesOf(pen, viewer, card, width, isTall) {
  const room = width - pen.font(11, true).width(String(card.number || "")) - 6;
  const motifs = card.motifs.map((motif) => `motif ${motif.consensus}`);
  const terms = card.terms.map((term) => term.name.replaceAll("_", " "));
  const gist = card.highlights[0]?.replace(/ \(.*\)$/, "");
  const [best, next] = [card.name, terms[0], gist, terms[1], ...motifs].filter(Boolean);
  const more = next ? [next] : card.genes.map((row) => viewer.nameOf("genes", row));
  const text = () => [counted(card.size, viewer.genes.noun), more.join(", ")].filter(Boolean).join(" · ");
  while (more.length > 1 && pen.font(10).width(text()) > room) more.pop();
  const facts = { text: text(), size: 10, ink: FAINT };
  if (!best) return [facts];
  const line = (text) => ({ text, size: 11, ink: INK });
  if (pen.font(11).width(best) <= room) return isTall ? [line(best), facts] : [line(best)];
  const head = pen.fitted(best, room).match(/^.*[ _-]/)?.[0];
  return head ? [line(head), line(best.slice(head.length))] : [line(best)];
}

function drawCallout(pen, card, lines, left, y, right) {
  const name = pen.font(11, true).fitted(String(card.number || ""), right - left);
  pen.text(name, left, y);
  const x = left + pen.width(name) + 6;
  lines.forEach(({ text, size, ink }, at) =>
    pen.font(size).text(pen.fitted(text, right - x), x, y + at * CALLOUT_LINE, ink),
  );
}

// Each cluster's longest run, if that holds a fair part of it, the most notable first.
export function mainRunsOf(viewer) {
  const longest = new Map();
  for (const run of viewer.genes.clusterRuns) {
    const known = longest.get(run.label);
    if (!known || run.end - run.start > known.end - known.start) longest.set(run.label, run);
  }
  const { labels, order, clusterNoun } = viewer.genes;
  const size = viewer.cards.genes.size && order.filter((row) => labels[row] === 0).length;
  const unassigned = {
    number: 0,
    name: `in no ${clusterNoun}`,
    highlights: [],
    size,
    terms: [],
    motifs: [],
    genes: [],
    rank: Infinity,
    colour: viewer.content.unassignedColour,
  };
  return [...longest.values()]
    .map((run) => ({ ...run, card: viewer.cards.genes.get(run.label) ?? unassigned }))
    .filter(({ card, start, end }) => card.size && 3 * (end - start) >= card.size)
    .sort((one, other) => one.card.rank - other.card.rank);
}
