// Stage 2: the filters, each with one row of weights per word that it sees, and a bias.

import {
  caption,
  cell,
  cellBox,
  frame,
  grid,
  heading,
  label,
  signedScale,
  textWidth,
} from "./marks.js";
import { h } from "./tree.js";

const [TAG_WIDTH, BIAS_WIDTH] = [34, 30];
const BADGE = "#D9A70F";

export function filterBanks(view) {
  const { scene, layout, theme } = view;
  const { left, right, lines } = layout.banks;
  const [shown, count] = [scene.filters.length, scene.pooled.length];
  const facts = [
    scene.say(shown < count ? "filtersShown" : "filterCount", { shown, count }),
    `h × ${scene.dim}`,
    scene.say("parameters", { count: scene.parameters.filters.toLocaleString("en") }),
  ];
  const width = (right - left - TAG_WIDTH) / 2;
  return [
    heading(theme, 2, scene.say("banks"), left, 10),
    scene.badge && badge(theme, scene.badge, right),
    caption(theme, facts.join(" · "), left, 30, { room: right - left }),
    lines.map((line) => [
      h("rect", {
        x: left,
        y: line.y,
        width: right - left,
        height: line.height,
        rx: 6,
        fill: theme.wash,
        stroke: theme.line,
      }),
      [...new Set(line.filters.map((filter) => filter.bank))].map((bank, at, all) =>
        caption(
          theme,
          `h=${bank.width}`,
          left + TAG_WIDTH / 2 - 1,
          line.y + line.height / 2 + 14 * (at - (all.length - 1) / 2),
          {
            anchor: "middle",
            weight: 600,
            room: TAG_WIDTH - 6,
          },
        ),
      ),
      line.filters.map((filter, at) =>
        oneFilter(view, filter, line, left + TAG_WIDTH + at * width, width - 6),
      ),
    ]),
  ];
}

/** Inside the picture, so that a downloaded one says it too. */
function badge(theme, text, right) {
  const width = textWidth(theme, text, 13, 600) + 20;
  return [
    h("rect", { x: right - width, y: 0, width, height: 21, rx: 10, fill: BADGE, opacity: 0.28 }),
    label(theme, text, right - width / 2, 10.5, { anchor: "middle", weight: 600 }),
  ];
}

function oneFilter({ scene, layout, theme, focus, pointed }, filter, line, x, width) {
  const { number, slots } = filter;
  const { slotHeight } = layout.banks;
  const box = {
    x,
    y: line.gridTop,
    width: width - BIAS_WIDTH - 3,
    height: slots.length * slotHeight,
  };
  const biasBox = {
    x: x + width - BIAS_WIDTH,
    y: box.y,
    width: BIAS_WIDTH,
    height: Math.min(Math.max(slotHeight, 15), 22),
  };
  const lit = filter === focus.filter;
  const name = [scene.filterName(number), scene.roles?.[number]].filter(Boolean).join(" · ");
  return h(
    "g",
    {
      class: "clickable",
      point: () => ({ kind: "filter", filter: number }),
      "data-filter": number,
    },
    label(theme, name, x, line.y + 10, {
      size: 12,
      weight: lit ? 700 : 600,
      fill: lit ? theme.accent : undefined,
      room: width - BIAS_WIDTH + 3,
    }),
    caption(theme, scene.say("bias"), x + width - BIAS_WIDTH / 2, line.y + 10, {
      size: 11,
      anchor: "middle",
    }),
    grid(theme, slots, box, signedScale(theme, scene.largest.weight), {
      point: (row, column) => ({ kind: "weight", filter: number, row, column }),
    }),
    cell(theme, filter.bias, biasBox),
    lit && frame(box, theme.accent),
    lit &&
      pointed.kind === "weight" &&
      frame(cellBox(box, slots.length, scene.dim, pointed.row, pointed.column), theme.text),
  );
}
