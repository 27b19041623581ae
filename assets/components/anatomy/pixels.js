// Numbers as an image, one pixel each.

// Without it, one outlier would leave the rest of a heatmap too pale to see.
const BRIGHTENING = 0.75;
const MOST_KEPT = 64;

export function paint(rows, scale) {
  const pixels = new ImageData(rows[0].length, rows.length);
  const channels = {};
  let at = 0;
  for (const values of rows) {
    for (const value of values) {
      const [colour, strength] = scale(value);
      channels[colour] ??= [1, 3, 5].map((digit) => parseInt(colour.slice(digit, digit + 2), 16));
      for (const channel of channels[colour]) pixels.data[at++] = channel;
      pixels.data[at++] = 255 * strength ** BRIGHTENING;
    }
  }
  return pixels;
}

const canvas = document.createElement("canvas");
const pen = canvas.getContext("2d", { willReadFrequently: true });
const bytes = new TextDecoder("latin1");
const addresses = new Map();

/** Encoding is slow, and a step changes few of the images. */
export function imageAddress(pixels) {
  const key = `${pixels.width} ${bytes.decode(pixels.data)}`;
  if (!addresses.has(key)) {
    if (addresses.size >= MOST_KEPT) addresses.clear();
    Object.assign(canvas, { width: pixels.width, height: pixels.height });
    pen.putImageData(pixels, 0, 0);
    addresses.set(key, canvas.toDataURL());
  }
  return addresses.get(key);
}
