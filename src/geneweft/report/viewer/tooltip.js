// The one box that says what is under the pointer or the keyboard's cursor.

import { el, fill } from "./dom.js";

const tooltip = el("div", { class: "tooltip", role: "tooltip", "aria-live": "polite", hidden: "" });
document.body.append(tooltip);

// Show words beside a point of the window, or hide the box if there are none.
export function showTip(words, x, y) {
  tooltip.hidden = !words;
  if (!words) return;
  fill(tooltip, words);
  const beside = (at, size, room) => Math.max(0, at + 16 + size < room ? at + 16 : at - 12 - size);
  tooltip.style.left = `${beside(x, tooltip.offsetWidth, innerWidth - 16)}px`;
  tooltip.style.top = `${beside(y, tooltip.offsetHeight, innerHeight)}px`;
}
