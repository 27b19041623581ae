// Stages 3 and 4: a column per filter, each cell level with the middle of its window; then its pooling.

import { activationScale, caption, cell, frame, heading, label, wire } from "./marks.js";
import { wordLabels } from "./matrix.js";
import { range, sum } from "./scene.js";
import { h } from "./tree.js";

const [COMPARED_HEIGHT, POOLED_HEIGHT] = [18, 24];
export const poolBottom = (layout) => layout.bottom + 10 + COMPARED_HEIGHT + POOLED_HEIGHT;

export function featureMaps(view) {
  const { scene, layout, theme } = view;
  const n = scene.words.length;
  const padded = scene.banks.some((bank) => bank.margin);
  const rule = padded ? "full" : scene.banks.some((bank) => bank.width > n) ? "filled" : "valid";
  return [
    heading(theme, 3, scene.say("maps"), layout.mapWords, 10),
    caption(theme, scene.say(rule, { counted: scene.say("counted") }), layout.mapWords, 30, {
      room: layout.width - layout.mapWords,
    }),
    caption(theme, `n = ${n}`, layout.maps.left - 6, 47, { anchor: "end" }),
    scene.banks.map((bank) => windowCount(view, bank, padded)),
    wordLabels(view, layout.mapWords + 2, layout.maps.left - 6),
    scene.filters.map((filter) => column(view, filter)),
  ];
}

function windowCount({ scene, layout, theme }, bank, padded) {
  const filters = scene.filters.filter((filter) => filter.bank === bank);
  const [n, width] = [scene.words.length, filters.length * layout.maps.width];
  const working = padded
    ? `${n} + ${bank.width} − 1`
    : `${Math.max(n, bank.width)} − ${bank.width} + 1`;
  const text = width > 90 ? `${working} = ${bank.windows}` : String(bank.windows);
  const middle = layout.maps.leftOf(filters[0]) + width / 2;
  return caption(theme, text, middle, 47, {
    anchor: "middle",
    room: width + 6,
    "data-count": bank.width,
  });
}

function column({ scene, layout, theme, player, focus, rows, rowTop }, filter) {
  const { number, bank, map } = filter;
  const [x, { width }] = [layout.maps.leftOf(filter), layout.maps];
  const middle = (window) => window - bank.margin + (bank.width - 1) / 2;
  const box = (window) => ({
    x: x + 1,
    y: rowTop(middle(window)),
    width: width - 2,
    height: layout.rowHeight,
  });
  const inView = range(map.length).filter(
    (window) => middle(window) >= rows[0] && middle(window) <= rows.at(-1),
  );
  const scale = activationScale(theme, scene.largest.activation);
  const lit = filter === focus.filter;
  const won =
    player.hasFilled(filter, map.length) &&
    scene.hasWinner(number) &&
    inView.includes(filter.winner);
  return h(
    "g",
    { class: "clickable", "data-map": number },
    label(theme, `#${number}`, x + width / 2, layout.top - 9, {
      size: 12,
      anchor: "middle",
      weight: 700,
      fill: lit ? theme.accent : undefined,
      point: () => ({ kind: "filter", filter: number }),
    }),
    inView.map((window) =>
      cell(theme, player.hasFilled(filter, window) ? map[window] : null, box(window), scale, {
        point: () => ({ kind: "map", filter: number, window }),
        "data-window": window,
      }),
    ),
    won && frame(box(filter.winner), theme.text, { "data-winner": filter.winner }),
    lit && inView.includes(focus.window) && frame(grown(box(focus.window)), theme.accent),
  );
}

const grown = ({ x, y, width, height }) => ({
  x: x - 2,
  y: y - 2,
  width: width + 4,
  height: height + 4,
});

/** What the other kind of pooling would have kept. */
export const comparedValue = (scene, { map, winner }) =>
  scene.pooling === "mean" ? map[winner] : sum(map) / map.length;

export function pool({ scene, layout, theme, player, focus, rows, rowTop, span }) {
  const { left, width } = layout.maps;
  const pooledTop = poolBottom(layout) - POOLED_HEIGHT;
  const comparedTop = pooledTop - COMPARED_HEIGHT - 2;
  const scale = activationScale(theme, scene.largest.activation);
  const pooling = (filter) => {
    const { number, map } = filter;
    const [x, done] = [layout.maps.leftOf(filter) + 1, player.hasFilled(filter, map.length)];
    const lit = filter === focus.filter && done && (focus.window === filter.winner || scene.pooling !== "max");
    const pooledBox = { x, y: pooledTop, width: width - 2, height: POOLED_HEIGHT };
    const pointing = (kind) => ({
      point: () => ({ kind, filter: number }),
      [`data-${kind}`]: number,
      class: "clickable",
    });
    const lastCell = scene.positions(number, map.length - 1);
    const mapEnd = Math.min(rowTop((lastCell[0] + lastCell.at(-1)) / 2 + 1), span(rows).bottom);
    return [
      wire([x + width / 2 - 1, Math.max(mapEnd + 2, layout.top)], [x + width / 2 - 1, comparedTop], {
        stroke: lit ? theme.accent : theme.line,
        "stroke-width": 2,
      }),
      cell(
        theme,
        done ? comparedValue(scene, filter) : null,
        { ...pooledBox, y: comparedTop, height: COMPARED_HEIGHT },
        null,
        { ...pointing("compared"), opacity: 0.75 },
      ),
      cell(theme, done ? scene.pooled[number] : null, pooledBox, scale, pointing("pooled")),
      lit && frame(pooledBox, theme.accent),
    ];
  };
  return [
    caption(theme, scene.say("compared"), left - 6, comparedTop + COMPARED_HEIGHT / 2, { anchor: "end" }),
    heading(
      theme,
      4,
      scene.say("pool"),
      layout.x(580),
      pooledTop + POOLED_HEIGHT / 2,
      left - layout.x(583),
    ),
    scene.filters.map(pooling),
  ];
}
