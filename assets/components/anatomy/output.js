// Stages 5 and 6: every filter's pooled activation, and the classes that they are weighed for.

import { poolBottom } from "./maps.js";
import {
  activationScale,
  caption,
  cell,
  cellBox,
  frame,
  grid,
  heading,
  label,
  signedScale,
  wire,
} from "./marks.js";
import { largest, range } from "./scene.js";
import { h } from "./tree.js";

const MOST_IN_A_ROW = 8;
const [WIRE_HEIGHT, BLOCK_HEIGHT, ROW_HEIGHT] = [18, 50, 26];

/** A short vector is one row, with the output weights under it. A long one wraps into a block. */
function vectorPlace({ scene, layout }) {
  const count = scene.pooled.length;
  const short = count <= MOST_IN_A_ROW;
  const [x, y] = [layout.x(700), poolBottom(layout) + WIRE_HEIGHT];
  const width = layout.x(short ? 862 : 998) - x;
  const rows = short ? 1 : Math.max(1, Math.round(Math.sqrt((count * BLOCK_HEIGHT) / width)));
  const columns = Math.ceil(count / rows);
  const box = { x, y, width, height: short ? ROW_HEIGHT : BLOCK_HEIGHT };
  const boxOf = (number) =>
    cellBox(box, rows, columns, Math.floor(number / columns), number % columns);
  return { short, box, rows, columns, boxOf };
}

export function featureVector(view) {
  const { scene, layout, theme, player, focus } = view;
  const { short, box, rows, columns, boxOf } = vectorPlace(view);
  const count = scene.pooled.length;
  const waiting = player.hasFilled(player.filter, player.filter.map.length)
    ? null
    : player.selected;
  const value = (number) => (number >= count || number === waiting ? null : scene.pooled[number]);
  const values = range(rows).map((row) => range(columns, row * columns).map(value));
  const joined = (filter) => {
    const [to, lit] = [boxOf(filter.number), filter === focus.filter];
    const from = [layout.maps.leftOf(filter) + layout.maps.width / 2, poolBottom(layout)];
    const style = {
      stroke: lit ? theme.accent : theme.text,
      "stroke-width": lit ? 2 : 1,
      opacity: lit ? 1 : 0.3,
    };
    const x = to.x + to.width / 2;
    return [
      wire(from, [x, box.y], style),
      !short && [
        wire([x, box.y], [x, to.y], style),
        frame(to, theme.text, { "stroke-width": 1, rx: 1, opacity: 0.6 }),
      ],
    ];
  };
  return [
    heading(theme, 5, scene.say("vector"), layout.x(580), box.y + 10, box.x - layout.x(582)),
    caption(theme, scene.say("numbers", { count }), layout.x(580) + 23, box.y + 27),
    grid(theme, values, box, activationScale(theme, largest(scene.pooled)), {
      point: (row, column) =>
        row * columns + column < count ? { kind: "feature", filter: row * columns + column } : null,
      class: scene.can("pick") ? "clickable" : undefined,
      "data-grid": "vector",
      "data-columns": columns,
      "data-rows": rows,
    }),
    scene.filters.map(joined),
    frame(boxOf(focus.number), theme.accent),
  ];
}

export function outputLayer(view) {
  const { scene, layout, theme, focus } = view;
  const { short, box, boxOf } = vectorPlace(view);
  const { x } = layout;
  const top = box.y + box.height + (short ? 38 : 24);
  const height = Math.min((layout.height - top - 16) / scene.classes.length, 30);
  const lefts = { weights: box.x, bias: x(868), logit: x(902), probability: x(944) };
  const widths = { bias: x(30), logit: x(38), probability: x(55) };
  const weightScale = signedScale(
    theme,
    largest(scene.classes.map((each) => largest(each.weights))),
  );
  const parameters = scene.say("parameters", {
    count: scene.parameters.output.toLocaleString("en"),
  });
  const [shown, count] = [scene.classes.length, scene.classNames.length];
  const foot = top + height * shown + 9;
  const shape = `${count} × ${scene.pooled.length}`;

  const oneClass = (each, at) => {
    const [y, target] = [top + at * height, each.index];
    const boxAt = (part) => ({ x: lefts[part], y, width: widths[part], height });
    const pointing = (kind) => ({ point: () => ({ kind, target }), [`data-${kind}`]: target });
    const bar = { ...boxAt("probability"), y: y + 1, height: height - 2, rx: 2.5 };
    const weights = { x: box.x, y, width: x(862) - box.x, height };
    const pointedWeight = (row, filter) => ({ kind: "feature", filter, target });
    return h(
      "g",
      {
        class: scene.can("explain") ? "clickable" : undefined,
        point: () => ({ kind: "logit", target }),
        "data-class": target,
      },
      h("circle", { cx: x(580) + 9, cy: y + height / 2, r: 5, fill: each.colour }),
      label(theme, each.name, x(580) + 23, y + height / 2, {
        size: 14,
        weight: each === scene.explained ? 700 : 400,
        room: box.x - x(584) - 23,
        fromMiddle: true,
      }),
      grid(theme, [each.weights], weights, weightScale, { point: pointedWeight }),
      cell(theme, each.bias, boxAt("bias")),
      cell(
        theme,
        each.logit,
        boxAt("logit"),
        signedScale(theme, largest(scene.logits)),
        pointing("logit"),
      ),
      h(
        "g",
        pointing("probability"),
        h("rect", { ...bar, fill: theme.wash, stroke: theme.line }),
        h("rect", {
          ...bar,
          width: bar.width * each.probability,
          fill: each.colour,
          opacity: 0.55,
        }),
        scene.multiLabel &&
          h("path", {
            d: `M${bar.x + bar.width / (1 + Math.exp(-each.threshold))} ${bar.y}v3m0 ${bar.height - 6}v3`,
            stroke: theme.text,
            "stroke-width": 1.5,
          }),
        label(theme, each.percent, bar.x + bar.width / 2, y + height / 2, {
          size: 14,
          anchor: "middle",
          weight: 700,
          room: bar.width - 4,
        }),
      ),
      each === scene.explained &&
        frame({ ...boxAt("logit"), y: y + 1, height: height - 2 }, theme.text, {
          "stroke-width": 1.5,
        }),
    );
  };

  const from = boxOf(focus.number);
  const column = cellBox(
    { x: box.x, y: top, width: x(862) - box.x, height: height * scene.classes.length },
    1,
    scene.pooled.length,
    0,
    focus.number,
  );
  return [
    wire([from.x + from.width / 2, box.y + box.height], [column.x + column.width / 2, top], {
      stroke: theme.accent,
      "stroke-width": 2,
      opacity: 0.45,
    }),
    heading(theme, 6, scene.say("output"), x(580), top - 11, box.x - x(582)),
    caption(theme, `${scene.say("weights")} ${shape} · ${parameters}`, box.x, foot),
    shown < count && caption(theme, scene.say("classesShown", { shown, count }), x(580) + 23, foot),
    Object.keys(widths).map((part) =>
      caption(theme, scene.say(part), lefts[part] + widths[part] / 2, top - 9, {
        size: 11,
        anchor: "middle",
      }),
    ),
    scene.classes.map(oneClass),
    frame(column, theme.accent, { "stroke-width": short ? 2 : 1 }),
  ];
}
