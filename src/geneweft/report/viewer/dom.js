// Building elements. Children that are strings become text nodes: nothing is ever parsed as HTML.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const FOCUSABLE = "button:enabled, input, select, [tabindex]";

export function el(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

// Replace a node's children, leaving out those that are false, null or undefined.
// The keyboard's focus moves to the control that takes the place of its own, or else to the node.
export function fill(node, ...children) {
  const focused = node.isConnected && node.contains(document.activeElement) && document.activeElement;
  const kept = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) kept.append(child);
  node.replaceChildren(kept);
  if (focused && focused !== node) {
    const nameOf = (control) => control.getAttribute("aria-label") ?? control.textContent;
    const heir = [...node.querySelectorAll(FOCUSABLE)].find((one) => nameOf(one) === nameOf(focused));
    if (!heir && !node.hasAttribute("tabindex")) node.tabIndex = -1;
    (heir ?? node).focus({ preventScroll: true });
  }
  return node;
}

export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, label);
}

// A labelled menu of [value, text] options.
export function menu(label, options, chosen, onchoose) {
  const items = options.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  const select = el("select", { "aria-label": label, onchange: () => onchoose(select.value) }, items);
  return el("label", { class: "field" }, el("span", {}, label), select);
}

export function searchBox(label, onquery, attributes = {}) {
  const look = { type: "search", placeholder: label, "aria-label": label, spellcheck: "false" };
  return el("input", { ...look, oninput: (event) => onquery(event.target.value.trim()), ...attributes });
}

export function swatch(colour) {
  return el("span", { class: "swatch", style: `background:${colour}` });
}

export function fact(name, value, kind = "") {
  return el("div", { class: "fact" }, el("span", {}, name), el("span", { class: kind }, value));
}
