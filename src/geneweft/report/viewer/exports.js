// Taking things out of the page: files and the clipboard.

import { button, el, svg } from "./dom.js";

// As in io/formulas.py: a sign starts a formula unless a number, or nothing but more signs, follows it.
const FORMULA = /^'*\s*(?:[=@]|[+-](?![+\-/ ]*$|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$))/;

function sheetCell(cell) {
  if (cell === null || Number.isNaN(cell)) return "";
  if (typeof cell !== "string") return String(cell).replace("Infinity", "inf");
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  // Some spreadsheets also split at commas and semicolons, which would uncover what follows them.
  return /["\t\r\n]|[,;]\s*[=@+-]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function sheetLine(cells) {
  return `${cells.map(sheetCell).join("\t")}\n`;
}

export function download(name, blob) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function downloadSheet(title, lines) {
  const name =
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "_")
      .replace(/^_|_$/g, "") || "genes";
  download(`${name}.tsv`, new Blob(lines, { type: "text/tab-separated-values" }));
}

// Save an SVG element, on white and under a title if there is one.
export function downloadDrawing(name, drawing, title = "") {
  const copy = drawing.cloneNode(true);
  const { width, height } = drawing.viewBox.baseVal;
  const head = title ? 30 : 0;
  copy.setAttribute("viewBox", `0 ${-head} ${width} ${height + head}`);
  copy.setAttribute("height", height + head);
  copy.prepend(svg("rect", { y: -head, width, height: height + head, fill: "#ffffff" }));
  if (title) copy.append(svg("text", { x: 4, y: -12, "font-size": 14, "font-weight": 600 }, title));
  // XML has no way to hold most control characters.
  const text = new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f]/g, " ");
  download(`${name}.svg`, new Blob([text], { type: "image/svg+xml" }));
}

export function copyButton(label, textOf) {
  const node = button(label, () => {
    node.textContent = copied(textOf()) ? "Copied" : "Could not copy";
    setTimeout(() => (node.textContent = label), 1500);
  });
  return node;
}

// Unlike navigator.clipboard, this also works in a notebook's frame and over plain HTTP.
function copied(text) {
  const focused = document.activeElement;
  const holder = el("textarea", { readonly: "", style: "position:fixed;top:0;opacity:0" }, text);
  document.body.append(holder);
  holder.select();
  const worked = document.execCommand("copy");
  holder.remove();
  focused.focus({ preventScroll: true });
  return worked;
}
