// The address holds the view, so that a link returns to it and Back undoes a jump.

import { runsOf } from "./heat-map/axis.js";
import { choicesOf } from "./heat-map/toolbar.js";
import { findGenes } from "./parts/search.js";

const WRITING_PAUSE = 400; // milliseconds; browsers limit how often an address may change
const MOST_NAMED_IN_LINK = 20;
export const hasAddress = location.protocol !== "about:"; // a notebook's frame has none

export function linkTo(report) {
  const { selection, settings = {}, defaults } = report;
  const parts = Object.entries(settings).filter(([name, value]) => value !== defaults[name]);
  for (const [name, axis] of report.matrix
    ? [
        ["y", report.genes],
        ["x", report.columns],
      ]
    : []) {
    if (axis.span < axis.count) parts.push([name, `${+axis.from.toFixed(2)}_${+axis.to.toFixed(2)}`]);
  }
  if (report.isGathered) parts.push(["gathered", 1]);
  if (selection) parts.push(...selectionParts(report, selection));
  if (report.table !== report.content.tables[0]?.name) parts.push(["table", report.table]);
  const inView = [...document.querySelectorAll("main > section")].find(
    (part) => part.getBoundingClientRect().bottom > innerHeight / 3,
  );
  if (scrollY > 0 && inView) parts.push(["at", inView.id]);
  return location.href.split("#")[0] + (parts.length ? `#${new URLSearchParams(parts)}` : "");
}

// Many items go by their runs in the order on show, which makes a branch of any size a short link.
function selectionParts(report, { axis, query, cluster, ids, rows, title }) {
  if (query) return [["find", query]];
  const parts = axis === "samples" ? [["of", axis]] : [];
  if (cluster !== undefined) return [...parts, ["cluster", cluster]];
  if (title) parts.push(["title", title]);
  if (ids.size <= MOST_NAMED_IN_LINK || rows.length < ids.size)
    return [...parts, ...[...ids].map((id) => ["id", id])];
  const order = wholeOrder(report[axis]);
  const chosen = new Set(rows);
  const runs = runsOf(order.length, (place) => chosen.has(order[place])).filter((run) => run.label);
  return [...parts, ["places", runs.map(({ start, end }) => `${start}-${end}`).join(".")]];
}

function wholeOrder({ arrangements, kind, names }) {
  return arrangements[kind].order ?? [...names.keys()];
}

function selectionIn(report, parts) {
  const [axis, title] = [
    parts.get("of") === "samples" ? "samples" : "genes",
    parts.get("title") ?? undefined,
  ];
  if (parts.get("find")) return findGenes(report.content, parts.get("find"));
  if (parts.has("cluster")) return report.ofCluster(axis, +parts.get("cluster"));
  if (parts.has("id")) return { axis, title, ids: parts.getAll("id") };
  if (!parts.has("places") || !report.matrix) return null;
  const order = wholeOrder(report[axis]);
  return {
    axis,
    title,
    rows: parts
      .get("places")
      .split(".")
      .flatMap((run) => [...order.slice(...run.split("-").map(Number))]),
  };
}

// A link may be cut short, or made for another report: what does not fit is left out.
function restore(report, scrolls) {
  const parts = new URLSearchParams(location.hash.slice(1));
  report.clear();
  if (report.matrix) {
    const choices = choicesOf(report);
    const fits = (name, value) =>
      name in choices ? Object.hasOwn(choices[name][1], value) : name === "tracks" || Math.abs(value) <= 2;
    const given = [...parts].filter(
      ([name, value]) => Object.hasOwn(report.defaults, name) && fits(name, value),
    );
    report.set({ ...report.defaults, ...Object.fromEntries(given) });
  }
  const selection = selectionIn(report, parts);
  if (selection) report.select(selection);
  if (report.matrix) {
    report.gather(parts.has("gathered"));
    for (const [name, axis] of [
      ["y", report.genes],
      ["x", report.columns],
    ]) {
      const [from, to] = (parts.get(name) ?? "").split("_").map(Number);
      if (to > from && Number.isFinite(to - from)) axis.show(from, to);
      else axis.home();
    }
  }
  report.table = parts.get("table") ?? report.content.tables[0]?.name;
  report.announce("table", "view");
  if (scrolls) requestAnimationFrame(() => document.getElementById(parts.get("at"))?.scrollIntoView());
}

export function followAddress(report) {
  if (!hasAddress) return;
  if (location.hash.includes("=")) restore(report, true);
  let timer;
  for (const kind of ["view", "selection", "table"]) {
    report.addEventListener(kind, () => {
      clearTimeout(timer);
      timer = setTimeout(() => history.replaceState({}, "", linkTo(report)), WRITING_PAUSE);
    });
  }
  // The browser itself scrolls back to a view that it has shown before.
  addEventListener("popstate", (event) => restore(report, event.state === null));
}

// Jump to a part of the page, after a change to what it shows.
export function goToPart(report, id, change = () => {}) {
  if (hasAddress) {
    history.replaceState({}, "", linkTo(report));
    history.pushState({}, "");
  }
  change();
  const part = document.getElementById(id);
  part.tabIndex = -1;
  (part.querySelector("canvas") ?? part).focus({ preventScroll: true });
  part.scrollIntoView();
  if (hasAddress) history.replaceState({}, "", linkTo(report));
}

export function showInHeatMap(report, select) {
  goToPart(report, "heat-map", select);
}
