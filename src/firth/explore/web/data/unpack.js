// The parts that a report carries, gzipped. Each is unpacked when it is first wanted.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int16: Int16Array,
  float32: Float32Array,
};

export function once(make) {
  const made = new Map();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key);
  };
}

export const unpack = once(async (name) => {
  const element = document.getElementById(`part:${name}`);
  const stream = new Blob([fromBase64(element.textContent)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const content = new Response(stream),
    { type } = element.dataset;
  return type === "json" ? content.json() : new ARRAYS[type](await content.arrayBuffer());
});

/** A sparse matrix: row r holds the entries from starts[r] up to starts[r + 1] of each named array. */
export async function unpackRows(name, ...fields) {
  const [sizes, ...arrays] = await Promise.all(["sizes", ...fields].map((field) => unpack(`${name}/${field}`)));
  const starts = new Uint32Array(sizes.length + 1);
  sizes.forEach((size, row) => (starts[row + 1] = starts[row] + size));
  return { starts, ...Object.fromEntries(fields.map((field, place) => [field, arrays[place]])) };
}

export const unpackMatrix = (name) => unpackRows(name, "columns", "values");

/** One row of a matrix, as [column, value] pairs. */
export function pairs({ starts, columns, values }, row) {
  return Array.from(columns.subarray(starts[row], starts[row + 1]), (column, place) => [
    column,
    values[starts[row] + place],
  ]);
}

/** A matrix times a dense vector, with `shape` applied to the matrix's values. */
export function times({ starts, columns, values }, vector, shape = null) {
  const products = new Float64Array(starts.length - 1);
  for (let row = 0; row < products.length; row++) {
    let total = 0;
    for (let at = starts[row]; at < starts[row + 1]; at++)
      total += (shape ? shape(values[at]) : values[at]) * vector[columns[at]];
    products[row] = total;
  }
  return products;
}

export function dense(entries, length) {
  const vector = new Float64Array(length);
  for (const [place, value] of entries) vector[place] += value;
  return vector;
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const letters = atob(text),
    bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}
