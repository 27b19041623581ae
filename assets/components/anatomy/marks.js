// What the picture is made of: numbers, labels, cells, grids of cells, frames and wires.
// Colours are attributes rather than styles, so that a downloaded picture needs no style sheet.

import { imageAddress, paint } from "./pixels.js";
import { clamp, range } from "./scene.js";
import { h } from "./tree.js";

export const MUTED = 0.7;
// Above this, text on the colour loses its contrast in one theme or the other.
const MOST_BEHIND_TEXT = 0.62;
const [LEAST_NUMBERED_WIDTH, LEAST_NUMBERED_HEIGHT] = [19, 12];

/** Whole numbers stay whole. */
export function number(value, digits = 2) {
  const text = Number.isInteger(value)
    ? String(value)
    : value.toFixed(Math.abs(value) < 100 ? digits : 0);
  return text.replace(/^-(?=[0.]+$)/, "").replace("-", "−");
}

const ruler = document.createElement("canvas").getContext("2d");
const RULER_SIZE = 100;

export function textWidth(theme, text, size, weight = 400) {
  // Choosing a font is slow, so text is measured at one size and scaled.
  const font = `${weight} ${RULER_SIZE}px ${theme.font}`;
  if (ruler.chosen !== font) ruler.font = ruler.chosen = font;
  return (ruler.measureText(text).width * size) / RULER_SIZE;
}

/**
 * One line of text, centred on `y`. With `room` it shrinks a little, then is cut short;
 * `fromMiddle` keeps its end too, where long names often differ.
 */
export function label(
  theme,
  text,
  x,
  y,
  { size = 13, anchor = "start", room, weight, fromMiddle, ...more } = {},
) {
  if (room && textWidth(theme, text, size, weight) > room) {
    size = Math.max((size * room) / textWidth(theme, text, size, weight) - 0.1, Math.min(size, 11));
    const characters = [...text];
    let kept = Math.min(characters.length, 150);
    while (kept-- > 1 && textWidth(theme, text, size, weight) > room) {
      const last = fromMiddle ? Math.floor(0.65 * kept) : 0;
      const end = characters.slice(characters.length - last);
      text = [...characters.slice(0, kept - last), "…", ...end].join("");
    }
  }
  const style = { "font-size": size, "font-weight": weight, "text-anchor": anchor };
  return h("text", { x, y: y + 0.35 * size, ...style, ...more }, text);
}

export function heading(theme, order, title, x, y, room) {
  return [
    h("circle", { cx: x + 9, cy: y, r: 9, fill: theme.accent }),
    label(theme, String(order), x + 9, y, {
      size: 12,
      anchor: "middle",
      weight: 700,
      fill: theme.background,
    }),
    label(theme, title, x + 23, y, { size: 14.5, weight: 700, room: room && room - 23 }),
  ];
}

export function caption(theme, text, x, y, options) {
  return label(theme, text, x, y, { size: 12, opacity: MUTED, ...options });
}

export const signedScale = (theme, most) => (value) => [
  value < 0 ? theme.against : theme.for,
  most ? Math.min(Math.abs(value) / most, 1) : 0,
];

export const activationScale = (theme, most) => (value) => [
  value < 0 ? theme.against : theme.activation,
  most ? Math.abs(value) / most : 0,
];

/** A number in a box. A value of null leaves the box empty. */
export function cell(
  theme,
  value,
  { x, y, width, height },
  scale,
  { digits = 2, ...attributes } = {},
) {
  const [colour, strength] = value === null || !scale ? [theme.wash, 0] : scale(value);
  let text = value === null ? "" : number(value, digits);
  if (width < 34) text = text.replace(/^(−?)0\./, "$1.");
  // Outside the app the font is the system's, whose digits may be much wider.
  theme.digitWidth ??= textWidth(theme, "0", 1, 600);
  const size = Math.min(
    width < 34 && text.includes(".") ? 12.5 : 16,
    0.76 * height,
    (width - 2) / (theme.digitWidth * text.length),
  );
  const box = { x: x + 0.5, y: y + 0.5, width: width - 1, height: height - 1, rx: 2.5 };
  return h(
    "g",
    attributes,
    h("rect", { ...box, fill: theme.background, stroke: theme.line }),
    h("rect", { ...box, fill: colour, opacity: MOST_BEHIND_TEXT * strength }),
    label(theme, text, x + width / 2, y + height / 2, {
      size,
      anchor: "middle",
      weight: value ? 600 : 400,
      opacity: value ? 1 : 0.45,
    }),
  );
}

export const fitsNumbers = (box, rows, columns) =>
  box.width / columns >= LEAST_NUMBERED_WIDTH && box.height / rows >= LEAST_NUMBERED_HEIGHT;

export function cellBox(box, rows, columns, row, column) {
  const [width, height] = [box.width / columns, box.height / rows];
  return { x: box.x + column * width, y: box.y + row * height, width, height };
}

/** Rows of numbers; as a heatmap if they are too many to write. `point(row, column)` names a cell. */
export function grid(theme, rows, box, scale, { point, ...attributes } = {}) {
  const columns = rows[0].length;
  const index = (offset, length, count) =>
    clamp(Math.floor((offset / length) * count), 0, count - 1);
  const pointed = (x, y) =>
    point(index(y - box.y, box.height, rows.length), index(x - box.x, box.width, columns));
  const cells = fitsNumbers(box, rows.length, columns)
    ? rows.map((values, row) =>
        Array.from(values, (value, column) =>
          cell(theme, value, cellBox(box, rows.length, columns, row, column), scale),
        ),
      )
    : heatmap(theme, rows, box, scale);
  return h("g", { point: point && pointed, ...attributes }, cells);
}

function heatmap(theme, rows, box, scale) {
  const pixels = paint(rows, scale);
  const [across, down] = [box.width / pixels.width, box.height / pixels.height];
  const lines = [
    down >= 5 &&
      range(pixels.height - 1, 1).map((row) => `M${box.x} ${box.y + row * down}h${box.width}`),
    across >= 5 &&
      range(pixels.width - 1, 1).map((at) => `M${box.x + at * across} ${box.y}v${box.height}`),
  ];
  return [
    h("rect", { ...box, fill: theme.background }),
    h("image", {
      ...box,
      href: imageAddress(pixels),
      preserveAspectRatio: "none",
      style: "image-rendering:pixelated",
    }),
    h("path", {
      d: lines.filter(Boolean).flat().join(""),
      stroke: theme.line,
      "stroke-width": 0.7,
    }),
    h("rect", { ...box, fill: "none", stroke: theme.line }),
  ];
}

export function frame(box, colour, attributes) {
  return h("rect", {
    ...box,
    rx: 3,
    fill: "none",
    stroke: colour,
    "stroke-width": 2,
    "pointer-events": "none",
    ...attributes,
  });
}

/** A band that flows from one vertical edge to another. */
export function ribbon(from, to, attributes) {
  const middle = (from.x + to.x) / 2;
  const curve = (a, b, end) => `C${middle} ${a} ${middle} ${b} ${end} ${b}`;
  const d = `M${from.x} ${from.top}${curve(from.top, to.top, to.x)}L${to.x} ${to.bottom}`;
  return h("path", { d: `${d}${curve(to.bottom, from.bottom, from.x)}Z`, ...attributes });
}

/** A line that flows downwards. */
export function wire([x1, y1], [x2, y2], attributes) {
  const middle = (y1 + y2) / 2;
  const d = `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`;
  return h("path", { d, fill: "none", "pointer-events": "none", ...attributes });
}
