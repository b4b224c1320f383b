// A pen that writes SVG, so that the code that draws the canvas also saves it with editable text.

import { svg } from "../dom.js";
import { INK, Pen, TYPEFACE } from "./pen.js";

const ANCHORS = { left: "start", center: "middle", right: "end" };
const IMAGE_DENSITY = 3; // some editors blur a coarse image

export function rectangle({ left, top, width, height }, attributes) {
  const [x, y, across, down] = [left, top, width, height].map((length) => +length.toFixed(2));
  return svg("rect", { x, y, width: Math.max(0, across), height: Math.max(0, down), ...attributes });
}

export class SvgPen extends Pen {
  static #clips = 0;

  constructor(width, height) {
    super();
    this.root = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": TYPEFACE });
    this.group = this.root;
  }

  add(...nodes) {
    this.group.append(...nodes);
  }

  text(text, x, y, colour = INK, align = "left", angle = 0) {
    if (!text) return;
    const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)})${angle ? ` rotate(${angle})` : ""}`;
    this.add(
      svg(
        "text",
        { transform, dy: "0.35em", fill: colour, "text-anchor": ANCHORS[align], ...this.type },
        text,
      ),
    );
  }

  uprightText(text, x, y, colour = INK, align = "right") {
    this.text(text, x, y, colour, align, -90);
  }

  fill(area, colour) {
    const opacity = colour.length > 7 && parseInt(colour.slice(7), 16) / 255;
    this.add(rectangle(area, { fill: colour.slice(0, 7), opacity }));
  }

  outline(area, colour, width = 1) {
    this.add(rectangle(area, { fill: "none", stroke: colour, "stroke-width": width }));
  }

  stroke(d, colour, width, attributes = {}) {
    this.add(svg("path", { d, fill: "none", stroke: colour, "stroke-width": width, ...attributes }));
  }

  image(canvas, area) {
    const [width, height] = [area.width, area.height].map((length) => Math.ceil(length * IMAGE_DENSITY));
    const fine = Object.assign(document.createElement("canvas"), { width, height });
    new Pen(fine).image(canvas, { left: 0, top: 0, width, height });
    const place = { x: area.left, y: area.top, width: area.width, height: area.height };
    const image = svg("image", { ...place, preserveAspectRatio: "none" });
    image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", fine.toDataURL());
    this.add(image);
  }

  // Draw into a group, or into a new one with these attributes. Gives the group.
  inGroup(group, draw = () => {}) {
    const outer = this.group;
    if (!(group instanceof Element)) this.add((group = svg("g", group)));
    this.group = group;
    draw();
    this.group = outer;
    return group;
  }

  within(area, draw) {
    const id = `clip${SvgPen.#clips++}`;
    this.add(svg("clipPath", { id }, rectangle(area, {})));
    return this.inGroup({ "clip-path": `url(#${id})` }, draw);
  }
}
