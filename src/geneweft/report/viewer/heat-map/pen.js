// Text, boxes and colours on the canvas.

export const INK = "#1d2530";
export const FAINT = "#66707d";
export const ACCENT = "#7a3fd1";
export const TYPEFACE = getComputedStyle(document.body).fontFamily;

export function box(left, top, width, height) {
  return { left, top, width, height, right: left + width, bottom: top + height };
}

export function isInside(area, x, y) {
  return x >= area.left && x < area.right && y >= area.top && y < area.bottom;
}

export function channelsOf(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

// The colour at a share, from 0 to 1, of the way along evenly spaced stops.
export function colourAlong(stops, share) {
  const along = Math.max(0, Math.min(1, share)) * (stops.length - 1);
  const [low, high] = [stops[Math.floor(along)], stops[Math.ceil(along)]].map(channelsOf);
  const bytes = low.map((channel, i) => Math.round(channel + (along % 1) * (high[i] - channel)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

export function inkOn(colour) {
  const [red, green, blue] = channelsOf(colour);
  return 0.3 * red + 0.6 * green + 0.1 * blue > 150 ? INK : "#ffffff";
}

export class Pen {
  constructor(canvas = document.createElement("canvas")) {
    this.context = canvas.getContext("2d", { alpha: false });
  }

  font(size, bold = false) {
    this.type = { "font-size": size, "font-weight": bold && 600 };
    this.context.font = `${bold ? 600 : 400} ${size}px ${TYPEFACE}`;
    return this;
  }

  width(text) {
    return this.context.measureText(text).width;
  }

  fitted(text, room) {
    const whole = this.width(text);
    if (whole <= room) return text;
    const letters = [...text];
    let count = Math.floor((letters.length * room) / whole);
    while (count > 0 && this.width(letters.slice(0, count).join("") + "…") > room) count--;
    return count > 0 ? letters.slice(0, count).join("") + "…" : "";
  }

  // Names cut to fit: at the end or, if that would make some alike, at the start.
  toldApart(names, room) {
    const reversed = (text) => [...text].reverse().join("");
    const heads = names.map((name) => this.fitted(name, room));
    if (new Set(heads).size === new Set(names).size) return heads;
    const tails = names.map((name) => reversed(this.fitted(reversed(name), room)));
    return new Set(tails).size > new Set(heads).size ? tails : heads;
  }

  text(text, x, y, colour = INK, align = "left") {
    Object.assign(this.context, { fillStyle: colour, textAlign: align, textBaseline: "middle" });
    this.context.fillText(text, x, y);
  }

  // Text that reads upwards, and by default hangs from (x, y).
  uprightText(text, x, y, colour = INK, align = "right") {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(-Math.PI / 2);
    this.text(text, 0, 0, colour, align);
    this.context.restore();
  }

  fill(area, colour) {
    this.context.fillStyle = colour;
    this.context.fillRect(area.left, area.top, area.width, area.height);
  }

  outline(area, colour, width = 1) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    this.context.strokeRect(area.left, area.top, area.width, area.height);
  }

  image(canvas, area) {
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(canvas, area.left, area.top, area.width, area.height);
  }

  within(area, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(area.left, area.top, area.width, area.height);
    this.context.clip();
    draw();
    this.context.restore();
  }
}
