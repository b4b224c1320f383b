// Find genes by identifier or symbol, by words of their description, or from a pasted list.
// A name finds only the gene that has it: one that merely looks alike is offered, never shown in its place.

import { el } from "../dom.js";
import { folded } from "../words.js";

const TYPING_PAUSE = 250; // milliseconds
const MOST_SIMILAR = 12;
const LONGEST_SYMBOL_WORD = 4; // a longer word without digits is taken for a word
const MOST_JOINED = 3; // parts of one name, as in ARG5,6
const indexes = new WeakMap();

function plainName(name) {
  return name
    .trim()
    .toLowerCase()
    .replace(/^((?:ens[a-z]*|[nx][mrp]_|at[1-5cm]g)\d+)\.\d+(?:_\d+)?$/, "$1");
}

// For each name, the places of the items that have it. A name of several parts also goes by each.
function indexOf(...lists) {
  const index = new Map();
  for (const names of lists) {
    names?.forEach((name, place) => {
      for (const part of /\||\/\//.test(name) ? [name, ...name.split(/\||\/\/+/)] : [name]) {
        const key = plainName(part);
        if (key && !index.get(key)?.push(place)) index.set(key, [place]);
      }
    });
  }
  return index;
}

function indexesOf(content) {
  if (!indexes.has(content)) {
    const { names, symbols, descriptions } = content.genes;
    const texts = descriptions?.map(folded) ?? [];
    const dropped = content.tables.find((table) => table.name === "dropped")?.columns ?? [];
    const [ids, reasons, droppedSymbols] = ["id", "reason", "symbol"].map(
      (name) => dropped.find((column) => column.name === name)?.cells,
    );
    indexes.set(content, {
      texts,
      reasons,
      named: indexOf(names, symbols),
      // Without a column of symbols, descriptions often begin with one.
      byFirstWord: indexOf(
        symbols ? [] : descriptions?.map((text) => text.split(" ")[0].replace(/[,;:]$/, "")),
      ),
      setAside: indexOf(ids, droppedSymbols),
      samples: indexOf(content.samples.names),
    });
  }
  return indexes.get(content);
}

function looksLikeName(word) {
  return /\d/.test(word) || word.length <= LONGEST_SYMBOL_WORD;
}

// The names in a list. Neighbours that only make a name together stay together.
function namesIn(query, isKnown) {
  const parts = [...query.matchAll(/[^\s,;]+/g)];
  const unquoted = (name) => (isKnown(name) ? name : name.replace(/^["']|["']$/g, ""));
  const joined = (first, count) =>
    unquoted(
      query.slice(parts[first].index, parts[first + count - 1].index + parts[first + count - 1][0].length),
    );
  const names = [];
  for (let first = 0; first < parts.length;) {
    let count = Math.min(MOST_JOINED, parts.length - first);
    while (count > 1 && !isKnown(joined(first, count))) count--;
    const isUnknownPair = count === 1 && first + 1 < parts.length && !isKnown(parts[first][0]);
    if (isUnknownPair && /^[a-z]+\d+,\d{1,2}$/i.test(joined(first, 2))) count = 2;
    names.push(joined(first, count));
    first += count;
  }
  return [...new Set(names)].filter(Boolean);
}

// A word may be part of a longer one; what looks like a name may not.
function describedBy(texts, words) {
  const tests = words.map(folded).map((word) => {
    const whole = new RegExp(
      `(?<![\\p{L}\\d])${word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?![\\p{L}\\d])`,
      "u",
    );
    return (text) => text.includes(word) && (!looksLikeName(word) || whole.test(text));
  });
  return [...texts.keys()].filter((row) => tests.every((test) => test(texts[row])));
}

function similarTo(name, ...nameIndexes) {
  const key = plainName(name);
  const alike = nameIndexes.flatMap((index) => [...index].filter(([other]) => other.includes(key)));
  alike.sort(([one], [other]) => other.startsWith(key) - one.startsWith(key) || one.length - other.length);
  return [...new Set(alike.flatMap(([, rows]) => rows))].slice(0, MOST_SIMILAR);
}

// A selection for the query, with the names that are `unknown` or were `setAside`, the rows of `similar`
// names, and those whose descriptions `mention` it.
export function findGenes(content, query) {
  const { texts, reasons, named, byFirstWord, setAside, samples } = indexesOf(content);
  const title = `Search: ${query.length > 40 ? `${query.slice(0, 40)}…` : query}`;
  const guessed = (name) =>
    looksLikeName(name) || name !== query ? byFirstWord.get(plainName(name)) : undefined;
  const rowsOf = (name) => named.get(plainName(name)) ?? guessed(name);
  const isKnown = (name) => Boolean(rowsOf(name)) || setAside.has(plainName(name));
  if (!isKnown(query) && samples.has(plainName(query)))
    return { axis: "samples", query, rows: samples.get(plainName(query)) };
  const names = isKnown(query) ? [query] : namesIn(query, isKnown);
  const isOfNames = names.every(
    (name) =>
      named.has(plainName(name)) || setAside.has(plainName(name)) || (looksLikeName(name) && isKnown(name)),
  );
  const described = names.length <= 8 ? describedBy(texts, names) : [];
  if (!isOfNames && described.length) {
    const unknown = names.length === 1 && looksLikeName(query) ? names : [];
    return { query, title: `Described as “${query}”`, rows: described, unknown };
  }
  const rows = [...new Set(names.flatMap((name) => rowsOf(name) ?? []))];
  const reasonFor = (name) => reasons[setAside.get(plainName(name))[0]];
  return {
    query,
    title,
    rows,
    unknown: names.filter((name) => !isKnown(name)),
    setAside: names.filter((name) => isKnown(name) && !rowsOf(name)).map((name) => [name, reasonFor(name)]),
    similar: names.length === 1 && !rows.length ? similarTo(names[0], named, byFirstWord) : [],
    mention: names.length === 1 && described.some((row) => !rows.includes(row)) ? described : [],
  };
}

export function geneSearch(report) {
  const { noun } = report.content.genes;
  const input = el("input", {
    type: "search",
    placeholder: `Find a ${noun}, or paste a list`,
    "aria-label": `Search ${noun}s`,
    spellcheck: "false",
  });
  let timer;
  function search() {
    clearTimeout(timer);
    const query = input.value.trim();
    if (query) report.choose(findGenes(report.content, query));
    else report.clear();
  }
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE);
  });
  input.addEventListener("keydown", (event) => event.key === "Enter" && search());
  // A one-line field would run the lines of a list together, and into what it already holds.
  input.addEventListener("paste", (event) => {
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = input;
    const parts = [
      value.slice(0, selectionStart),
      ...event.clipboardData.getData("text").split(/[\r\n\t]/),
      value.slice(selectionEnd),
    ];
    input.value = parts
      .map((part) => part.replace(/^[\s,;]+|[\s,;]+$/g, ""))
      .filter(Boolean)
      .join(", ");
    search();
  });
  report.addEventListener("selection", () => {
    const query = report.selection ? report.selection.query : "";
    if (query !== undefined && query !== input.value.trim()) input.value = query;
  });
  return input;
}
