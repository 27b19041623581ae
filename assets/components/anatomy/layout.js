// Where each part of the picture goes, in the picture's own units.

import { clamp, range, sum } from "./scene.js";

const [WIDTH, HEIGHT] = [1000, 520];
const [BODY_TOP, BODY_BOTTOM] = [72, 310];
const [LEAST_ROW, MOST_ROW] = [17, 40];
const [BANK_TOP, BANK_CAPTION, BANK_FOOT, BANK_GAP] = [44, 19, 5, 5];
const LEAST_SCALE = 0.8;

export function layOut(scene, root) {
  // As large as fits under the sentence without scrolling; spare width goes to the cells.
  const lines = document.querySelector(".lab-recent") ? 11.8 : 10;
  const above = lines * parseFloat(getComputedStyle(document.documentElement).fontSize);
  const fitting = Math.min(
    root.clientWidth / WIDTH,
    Math.max((innerHeight - above) / HEIGHT, 0.9),
  );
  const scale = Math.max(fitting, LEAST_SCALE);
  const width = Math.max(WIDTH, Math.floor(root.clientWidth / scale));
  const x = (thousandths) => Math.round((thousandths * width) / WIDTH);

  const rows = scene.endRow - scene.firstRow;
  const rowHeight = clamp((BODY_BOTTOM - BODY_TOP) / rows, LEAST_ROW, MOST_ROW);
  return {
    scale,
    width,
    x,
    rowHeight,
    height: HEIGHT,
    top: BODY_TOP,
    bottom: BODY_BOTTOM,
    rowsInView: Math.min(rows, Math.floor((BODY_BOTTOM - BODY_TOP) / rowHeight + 1e-6)),
    matrix: { left: x(70), right: x(210) },
    banks: placeBanks(scene, x(234), x(572)),
    maps: placeMaps(scene, x(668), x(986)),
    mapWords: x(596),
    detail: { x: 1, y: BODY_BOTTOM + 12, width: x(572) - 1, height: HEIGHT - BODY_BOTTOM - 13 },
  };
}

/** Filters stand two to a line. */
function placeBanks({ filters }, left, right) {
  const pairs = [];
  const byBank = new Set(filters.map((filter) => filter.bank)).size <= 4;
  for (const filter of filters) {
    const last = pairs.at(-1);
    last?.length === 1 && (!byBank || last[0].bank === filter.bank)
      ? last.push(filter)
      : pairs.push([filter]);
  }
  const slots = pairs.map((pair) => Math.max(...pair.map((filter) => filter.bank.width)));
  const frames = pairs.length * (BANK_CAPTION + BANK_FOOT + BANK_GAP) - BANK_GAP;
  const slotHeight = Math.min((BODY_BOTTOM - BANK_TOP - frames) / sum(slots), 30);
  let y = BANK_TOP;
  const lines = pairs.map((pair, at) => {
    const height = BANK_CAPTION + slots[at] * slotHeight + BANK_FOOT;
    const line = { filters: pair, y, height, gridTop: y + BANK_CAPTION };
    y += height + BANK_GAP;
    return line;
  });
  return { left, right, lines, slotHeight };
}

/** A column per filter, with a gap between banks. */
function placeMaps({ filters, banks }, left, right) {
  const gap = 10;
  const width = (right - left - gap * (banks.length - 1)) / filters.length;
  const lefts = range(filters.length).map(
    (at) => left + at * width + gap * banks.indexOf(filters[at].bank),
  );
  return { left, right, width, leftOf: (filter) => lefts[filters.indexOf(filter)] };
}
