// One window worked out: its words times the filter's weights, summed; then the activation.

import { formula } from "./formula.js";
import {
  activationScale,
  caption,
  cellBox,
  frame,
  grid,
  label,
  number,
  signedScale,
} from "./marks.js";
import { Phase } from "./player.js";
import { largest, range, sum } from "./scene.js";
import { h } from "./tree.js";

const [WORD_WIDTH, SUM_WIDTH, SIGN_WIDTH, MOST_SLOT_HEIGHT] = [62, 42, 20, 26];

export function windowArithmetic({ scene, theme, player, focus, pointed }, area) {
  const { filter, window, positions } = focus;
  const { channels, dim } = scene;
  const products = scene.products(filter, window);
  const sums = products.map(sum);
  const phase = player.playing ? player.phase : Phase.FILLED;

  const names = channels > 1 ? ["trained", "frozen"] : ["window"];
  const productScale = signedScale(theme, largest(products.map(largest)));
  const tables = [
    ...names.map((name, channel) => ({
      name,
      rows: positions.map((position) => scene.vector(position, channel)),
      scale: signedScale(theme, scene.largest.vector),
      sign: channel + 1 < channels ? "+" : channels > 1 ? ")×" : "×",
    })),
    {
      name: "weights",
      rows: filter.slots,
      scale: signedScale(theme, scene.largest.weight),
      sign: "=",
    },
    { name: "products", rows: products, scale: productScale, sign: "→", from: Phase.PRODUCTS },
  ];
  const sign = channels > 1 ? SIGN_WIDTH - 5 : SIGN_WIDTH;
  const width = (area.width - WORD_WIDTH - SUM_WIDTH) / tables.length - sign;
  const room = area.height - 64;
  const slotHeight = Math.min(room / positions.length, MOST_SLOT_HEIGHT);
  const height = slotHeight * positions.length;
  const y = area.y + 16 + (room - height) / 2;
  const boxAt = (at) => ({ x: area.x + WORD_WIDTH + at * (width + sign), y, width, height });
  const marked = ["product", "weight"].includes(pointed.kind) && pointed;

  const table = ({ name, rows, scale, from = Phase.WINDOW }, box, marks) =>
    h(
      "g",
      { class: "revealed", opacity: +(phase >= from) },
      caption(theme, scene.say(name), box.x + box.width / 2, y - 9, { anchor: "middle" }),
      grid(theme, rows, box, scale, {
        "data-grid": name,
        point: marks && ((row, column) => ({ kind: "product", row, column })),
      }),
      marks &&
        marked &&
        frame(cellBox(box, rows.length, dim, marked.row, marked.column), theme.text),
    );
  const score = sum(sums);
  const steps = [
    { id: "score", name: scene.say("score"), value: score, hidden: phase < Phase.SCORE },
    "+",
    { id: "bias", name: scene.say("bias"), value: filter.bias },
    "=",
    { id: "biased", value: score + filter.bias, hidden: phase < Phase.ACTIVATION },
    `→ ${scene.activation} →`,
    {
      id: "activation",
      name: scene.say("activation"),
      value: filter.map[window],
      scale: activationScale(theme, scene.largest.activation),
      hidden: phase < Phase.ACTIVATION,
    },
  ];
  const won =
    window === filter.winner &&
    scene.hasWinner(filter.number) &&
    player.hasFilled(filter, filter.map.length);
  return {
    title: scene.say(won ? "winnerTitle" : "windowTitle", {
      filter: scene.filterName(filter.number),
      window: window + 1,
      count: filter.map.length,
    }),
    aside: marked && markedNote(scene, focus, products, marked),
    body: [
      slotHeight >= 9 &&
        positions.map((position, slot) =>
          label(
            theme,
            scene.word(position),
            area.x + WORD_WIDTH - (channels > 1 ? 10 : 5),
            y + (slot + 0.5) * slotHeight,
            {
              size: Math.min(14, slotHeight),
              anchor: "end",
              weight: 600,
              room: WORD_WIDTH - 6,
              opacity: scene.isPadding(position) ? 0.5 : 1,
            },
          ),
        ),
      channels > 1 &&
        label(theme, "(", boxAt(0).x - 4, y + height / 2, { size: 16, anchor: "middle" }),
      tables.map((each, at) => [
        table(each, boxAt(at), true),
        label(theme, each.sign, boxAt(at).x + width + sign / 2, y + height / 2, {
          size: 16,
          anchor: "middle",
        }),
      ]),
      table(
        {
          name: "sums",
          rows: sums.map((value) => [value]),
          scale: signedScale(theme, largest(sums)),
          from: Phase.SCORE,
        },
        { ...boxAt(tables.length), width: SUM_WIDTH },
      ),
      formula(theme, steps, { ...area, y: area.y + area.height - 42 }),
    ],
  };
}

function markedNote(scene, { filter, positions }, products, { kind, row, column }) {
  const weight = number(filter.slots[row][column], 4);
  if (kind === "weight")
    return scene.say("weightNote", { slot: row + 1, column: column + 1, value: weight });
  const given = range(scene.channels).map((channel) =>
    number(scene.vector(positions[row], channel)[column], 3),
  );
  const factor = given.length > 1 ? `(${given.join(" + ")})` : given[0];
  const worked = `${factor} × ${weight} = ${number(products[row][column], 4)}`;
  return scene.say("productNote", {
    word: scene.word(positions[row]),
    column: column + 1,
    sum: worked,
  });
}
