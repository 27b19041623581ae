// The panel that says where a number came from: the pointer's, else the current step's.

import { windowArithmetic } from "./arithmetic.js";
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
import { comparedValue } from "./maps.js";
import { largest, range, sum } from "./scene.js";
import { h } from "./tree.js";

const PADDING = 10;
const TERMS_NAMED = 4;
const EXPLANATIONS = { word, pooled, compared, feature, logit, probability };

export function detail(view) {
  const { layout, theme, player, pointed } = view;
  const box = layout.detail;
  const area = {
    x: box.x + PADDING,
    y: box.y + 28,
    width: box.width - 2 * PADDING,
    height: box.height - 33,
  };
  const pooling = player.step === player.filter.map.length;
  const kind = pooling && (!pointed.kind || pointed.kind === "product") ? "pooled" : pointed.kind;
  const { title, aside, body, note } = (EXPLANATIONS[kind] ?? windowArithmetic)(view, area);
  const titleRoom = area.width * (aside ? 0.47 : 1);
  return [
    h("rect", { ...box, rx: 8, fill: theme.wash, stroke: theme.line }),
    label(theme, title, area.x, box.y + 16, {
      size: 14,
      weight: 700,
      room: titleRoom,
      "data-title": "",
    }),
    h("g", {}, body),
    aside &&
      label(theme, aside, area.x + area.width, box.y + 16, {
        anchor: "end",
        room: area.width - titleRoom - 8,
        "data-note": "",
      }),
    note &&
      label(theme, note, area.x + area.width / 2, area.y + area.height - 16, {
        size: 14,
        anchor: "middle",
        room: area.width,
        "data-note": "",
      }),
  ];
}

const middleOf = (area) => ({ ...area, y: area.y + 42 });
const classOf = ({ scene, pointed }) =>
  scene.classes.find((each) => each.index === pointed.target) ?? scene.explained;
const activations = ({ scene, theme }) => activationScale(theme, scene.largest.activation);

function word({ scene, theme, pointed: { position, channel, column } }, area) {
  const rows = range(scene.channels).map((each) => scene.vector(position, each));
  const width = Math.min(area.width - 100, 64 * scene.dim);
  const box = {
    x: area.x + (area.width - width) / 2,
    y: area.y + 42,
    width,
    height: 30 * rows.length,
  };
  const body = [
    grid(theme, rows, box, signedScale(theme, scene.largest.vector)),
    frame(cellBox(box, rows.length, scene.dim, channel, column), theme.text),
    scene.columns?.map((name, at) =>
      caption(theme, name, box.x + ((at + 0.5) * width) / scene.dim, box.y - 10, {
        anchor: "middle",
      }),
    ),
    rows.length > 1 &&
      ["trained", "frozen"].map((name, at) =>
        caption(theme, scene.say(name), box.x - 6, box.y + 30 * at + 15, { anchor: "end" }),
      ),
  ];
  if (scene.isPadding(position))
    return { title: scene.say("padding"), body, note: scene.say("paddingNote") };
  const value = number(rows[channel][column], 4);
  return {
    title: scene.say("wordTitle", {
      word: scene.word(position),
      position: position + 1,
      count: scene.words.length,
    }),
    body,
    note: scene.known[position]
      ? scene.say("wordNote", { column: column + 1, value })
      : scene.say(scene.unknownIsZero ? "unknownNote" : "noiseNote"),
  };
}

/** The whole feature map on its side, however long the text is. */
function wholeMap(view, area) {
  const { number, map, winner } = view.focus.filter;
  const width = Math.min(area.width, 52 * map.length);
  const box = { x: area.x + (area.width - width) / 2, y: area.y + 14, width, height: 28 };
  return [
    grid(view.theme, [map], box, activations(view)),
    view.scene.hasWinner(number) && frame(cellBox(box, 1, map.length, 0, winner), view.theme.text),
  ];
}

/** The mean, worked out as far as its result. */
const averaging = (scene, map) => [
  { name: scene.say("total"), value: sum(map) },
  "÷",
  { name: scene.say("windows"), value: map.length },
  "=",
];

const comparedPart = (scene, filter) => ({
  id: "compared",
  name: scene.say("compared"),
  value: comparedValue(scene, filter),
});

function pooled(view, area) {
  const { scene, theme, focus } = view;
  const { number, map, winner } = focus.filter;
  const value = scene.pooled[number];
  const parts = [
    ...(scene.pooling === "mean" ? averaging(scene, map) : []),
    { id: "pooled", name: scene.say("pooled"), value, scale: activations(view) },
    " ",
    comparedPart(scene, focus.filter),
  ];
  return {
    title: scene.say("poolTitle", { filter: scene.filterName(number), count: map.length }),
    body: [wholeMap(view, area), formula(theme, parts, { ...area, y: area.y + 66 })],
    note: value
      ? scene.say("poolNote", { phrase: scene.phrase(number, winner) })
      : scene.say("silentNote"),
  };
}

function compared(view, area) {
  const { scene, theme, focus } = view;
  const { number, map } = focus.filter;
  const parts = [
    ...(scene.pooling === "mean" ? [] : averaging(scene, map)),
    comparedPart(scene, focus.filter),
  ];
  return {
    title: scene.say("comparedTitle", { filter: scene.filterName(number), count: map.length }),
    body: [wholeMap(view, area), formula(theme, parts, { ...area, y: area.y + 66 })],
    note: scene.say("comparedNote"),
  };
}

function feature(view, area) {
  const {
    scene,
    theme,
    focus: { number, window },
  } = view;
  const [each, pooled] = [classOf(view), scene.pooled[number]];
  const share = pooled * each.weights[number];
  const parts = [
    { id: "pooled", name: scene.say("pooled"), value: pooled, scale: activations(view) },
    "×",
    { id: "weight", name: scene.say("weight"), value: each.weights[number] },
    "=",
    {
      id: "share",
      name: scene.say("share"),
      value: share,
      scale: signedScale(theme, Math.abs(share)),
    },
  ];
  return {
    title: scene.say("featureTitle", { filter: scene.filterName(number), label: each.name }),
    body: formula(theme, parts, middleOf(area)),
    note: pooled
      ? scene.say("featureNote", { phrase: scene.phrase(number, window) })
      : scene.say("silentNote"),
  };
}

function logit(view, area) {
  const { scene, theme } = view;
  const each = classOf(view);
  const shares = Array.from(scene.pooled, (pooled, at) => pooled * each.weights[at]);
  const firing = range(shares.length)
    .filter((at) => shares[at])
    .sort((a, b) => Math.abs(shares[b]) - Math.abs(shares[a]));
  const rest = firing.splice(TERMS_NAMED);
  const terms = firing.map((at) => ({ name: scene.filterName(at), value: shares[at] }));
  if (rest.length)
    terms.push({
      name: scene.say("others", { count: rest.length }),
      value: sum(rest.map((at) => shares[at])),
    });
  const scale = signedScale(theme, largest(terms.map((term) => term.value)));
  const parts = [
    { id: "part", name: scene.say("bias"), value: each.bias },
    ...terms.flatMap((term) => ["+", { id: "part", ...term, scale }]),
    "=",
    { id: "logit", name: scene.say("logit"), value: each.logit },
  ];
  return {
    title: scene.say("logitTitle", { label: each.name }),
    body: formula(theme, parts, middleOf(area)),
    note: scene.say("logitNote"),
  };
}

function probability(view, area) {
  const { scene, theme } = view;
  const each = classOf(view);
  const power = (value) => `exp(${number(value)})`;
  const all =
    scene.logits.length <= 3
      ? `(${scene.logits.map(power).join(" + ")})`
      : `Σ exp(${scene.say("logit")})`;
  const below = scene.multiLabel
    ? { text: `(1 + ${power(each.logit)})` }
    : { text: all, name: scene.say("allClasses") };
  const parts = [
    { text: power(each.logit) },
    "÷",
    below,
    "=",
    { id: "probability", text: each.percent },
  ];
  return {
    title: scene.say("probabilityTitle", { label: each.name }),
    body: formula(theme, parts, middleOf(area)),
    note: scene.multiLabel
      ? scene.say("sigmoidNote", { value: number(each.threshold) })
      : scene.say("softmaxNote"),
  };
}
