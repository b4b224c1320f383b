// Reads what report/packing.py wrote.

const ARRAYS = {
  float64: Float64Array,
  float32: Float32Array,
  int32: Int32Array,
  uint16: Uint16Array,
  uint8: Uint8Array,
};

function decoded(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function inflated(node) {
  const stream = new Response(decoded(node.textContent)).body;
  node.remove();
  return new Response(stream.pipeThrough(new DecompressionStream("deflate")));
}

// Numbers of `width` bytes, of which the page holds all first bytes, then all second ones and so on.
async function numbersIn(node, width) {
  const planes = new Uint8Array(await inflated(node).arrayBuffer());
  if (width === 1) return planes.buffer;
  const bytes = new Uint8Array(planes.length);
  for (let byte = 0, from = 0; byte < width; byte++)
    for (let to = byte; to < bytes.length; to += width) bytes[to] = planes[from++];
  return bytes.buffer;
}

// The content, with each stand-in for an array replaced by its numbers or its texts.
export async function unpackContent() {
  const [{ content, texts }, buffer] = await Promise.all([
    inflated(document.getElementById("content")).json(),
    numbersIn(document.getElementById("arrays"), 8),
  ]);
  function revived(part) {
    if (part === null || typeof part !== "object") return part;
    if (part.packed === "text") {
      const codes = new Int32Array(buffer, part.at, part.length);
      const cells = new Array(part.length);
      for (let i = 0; i < codes.length; i++) cells[i] = texts[codes[i]];
      return cells;
    }
    if (part.packed) return new ARRAYS[part.packed](buffer, part.at, part.length);
    for (const key of Object.keys(part)) part[key] = revived(part[key]);
    return part;
  }
  return revived(content);
}

export async function unpackCells(type, count) {
  const Cells = ARRAYS[type];
  const cells = new Cells(count);
  let next = 0;
  for (const node of document.querySelectorAll("script.tile")) {
    const tile = new Cells(await numbersIn(node, Cells.BYTES_PER_ELEMENT));
    cells.set(tile, next);
    next += tile.length;
  }
  return cells;
}
