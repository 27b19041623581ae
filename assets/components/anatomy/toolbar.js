// Play, step, and the choice of filter and class.

import { number } from "./marks.js";
import { h } from "./tree.js";

const ICONS = {
  play: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  open: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  reset: "M4 4v6h6M4.5 10a8 8 0 1 1 .5 6",
  download: "M12 4v11M7 11l5 5 5-5M4 20h16",
};

const icon = (name) =>
  h("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));
const button = (title, onclick, content) =>
  h("button", { title, "aria-label": title, onclick }, content);

// Hundreds of options would otherwise be described again at every move of the pointer.
const filterOptions = new WeakMap();

function optionsFor(scene) {
  if (!filterOptions.has(scene)) {
    const share = (at) => scene.pooled[at] * scene.explained.weights[at];
    const text = (at) =>
      `${scene.filterName(at)} (${share(at) > 0 ? "+" : ""}${number(share(at))})`;
    filterOptions.set(
      scene,
      scene.ranking
        .filter((at) => scene.can("pick") || scene.filter(at))
        .map((at) => h("option", { value: at }, text(at))),
    );
  }
  return filterOptions.get(scene);
}

function select(title, value, choose, options) {
  const onchange = ({ target }) => {
    choose(Number(target.value));
    // Hand the arrow keys back to the picture, unless they are working through this list.
    if (!target.typedIn) target.closest(".lab-anatomy").focus({ preventScroll: true });
  };
  const noting =
    (typedIn) =>
    ({ currentTarget }) =>
      void (currentTarget.typedIn = typedIn);
  return h(
    "select",
    {
      title,
      "aria-label": title,
      value,
      onchange,
      onkeydown: noting(true),
      onpointerdown: noting(false),
    },
    options,
  );
}

export function toolbar(anatomy) {
  const { scene, player, send } = anatomy;
  const action = player.playing ? "pause" : "play";
  const classes = scene.classNames.map((name, at) => h("option", { value: at }, name));
  return h(
    "div",
    { class: "lab-anatomy-bar" },
    button(scene.say("back"), () => player.stepBy(-1), icon("back")),
    h(
      "button",
      { class: "play", onclick: () => player.playOrPause() },
      icon(action),
      scene.say(action),
    ),
    button(scene.say("forward"), () => player.stepBy(1), icon("forward")),
    button(scene.say("speed"), () => player.changeSpeed(), `${player.speed}×`),
    select(
      scene.say("chooseFilter"),
      player.selected,
      (at) => anatomy.follow(at),
      optionsFor(scene),
    ),
    scene.can("explain") &&
      select(scene.say("chooseClass"), scene.target, (at) => send("explain", at), classes),
    scene.can("filter") &&
      button(scene.say("openFilter"), () => send("filter", player.selected), icon("open")),
    button(scene.say("download"), () => anatomy.download(), icon("download")),
    scene.chosen && button(scene.say("reset"), () => send("reset", true), icon("reset")),
    h("span", { class: scene.warning ? "hint warning" : "hint" }, scene.warning ?? scene.say("hint")),
  );
}
