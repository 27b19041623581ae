// The whole picture: the six stages, and the bands that join the window in focus to its cell.

import { filterBanks } from "./banks.js";
import { detail } from "./detail.js";
import { featureMaps, pool } from "./maps.js";
import { ribbon } from "./marks.js";
import { wordMatrix } from "./matrix.js";
import { featureVector, outputLayer } from "./output.js";
import { clamp, range } from "./scene.js";
import { h } from "./tree.js";

export function picture(scene, layout, player) {
  const { theme } = scene;
  const rowTop = (position) => layout.top + (position - player.scroll) * layout.rowHeight;
  const end = rowTop(player.scroll + layout.rowsInView);
  const view = {
    scene,
    layout,
    player,
    theme,
    rowTop,
    focus: player.focus,
    pointed: player.pointed ?? {},
    rows: range(layout.rowsInView, player.scroll),
    /** The part of these rows that is in view. */
    span: (positions) => ({
      top: clamp(rowTop(positions[0]), layout.top, end),
      bottom: clamp(rowTop(positions.at(-1) + 1), layout.top, end),
    }),
  };
  const stages = [
    bands,
    wordMatrix,
    filterBanks,
    featureMaps,
    pool,
    featureVector,
    outputLayer,
    detail,
    scrollbar,
  ];
  return h(
    "svg",
    {
      viewBox: `0 0 ${layout.width} ${layout.height}`,
      width: Math.floor(layout.width * layout.scale),
      height: Math.floor(layout.height * layout.scale),
      fill: theme.text,
      "font-family": theme.font,
      role: "img",
      "aria-label": scene.say("alt"),
    },
    stages.map((stage) => h("g", { "data-stage": stage.name }, stage(view))),
  );
}

function bands({ layout, theme, focus, rows, span }) {
  const { banks, matrix, maps, mapWords } = layout;
  const through = (line, words, style) => {
    const edge = { top: line.y + 5, bottom: line.y + line.height - 5 };
    return [
      ribbon({ x: matrix.right, ...words }, { x: banks.left, ...edge }, style),
      ribbon({ x: banks.right, ...edge }, { x: mapWords, ...words }, style),
    ];
  };
  const lit = { fill: theme.accent, opacity: 0.2, class: "sliding" };
  const words = span(focus.positions);
  const strip = (left, right) =>
    h("rect", {
      x: left,
      y: words.top,
      width: right - left,
      height: words.bottom - words.top,
      ...lit,
    });
  const line = banks.lines.find((each) => each.filters.includes(focus.filter));
  return [
    banks.lines.map((each) => through(each, span(rows), { fill: theme.text, opacity: 0.035 })),
    strip(0, matrix.right),
    strip(mapWords, focus.filter ? maps.leftOf(focus.filter) + maps.width : maps.left),
    line && through(line, words, lit),
  ];
}

/** It also marks where each filter's winning window is in a long text. */
function scrollbar({ scene, layout, player, theme }) {
  const rows = scene.endRow - scene.firstRow;
  if (rows <= layout.rowsInView) return [];
  const [x, length] = [layout.width - 9, layout.bottom - layout.top];
  const along = (row) => layout.top + ((row - scene.firstRow) / rows) * length;
  const drag = (y) =>
    player.scrollTo(
      Math.round(scene.firstRow + ((y - layout.top) / length) * rows - layout.rowsInView / 2),
    );
  return h(
    "g",
    { class: "scrollbar", drag },
    h("rect", {
      x,
      y: layout.top,
      width: 9,
      height: length,
      rx: 4,
      fill: theme.line,
      opacity: 0.6,
    }),
    h("rect", {
      x,
      y: along(player.scroll),
      width: 9,
      height: Math.max((layout.rowsInView / rows) * length, 6),
      rx: 3,
      opacity: 0.45,
    }),
    scene.filters.map(({ number, winner }) =>
      h("rect", {
        x,
        y: along(scene.positions(number, winner)[0]),
        width: 9,
        height: 2,
        fill: theme.activation,
      }),
    ),
  );
}
