// Stage 1: a row of numbers per word, once for each channel.

import { caption, cellBox, frame, grid, heading, label, signedScale } from "./marks.js";
import { range } from "./scene.js";
import { h } from "./tree.js";

export function wordMatrix(view) {
  const { scene, layout, theme, rows, focus, pointed } = view;
  const { left, right } = layout.matrix;
  const { channels, dim } = scene;
  const width = (right - left - 4 * (channels - 1)) / channels;
  const shape = `${channels > 1 ? "2 × " : ""}${scene.words.length} × ${dim}`;
  const parameters = scene.say("parameters", {
    count: scene.parameters.vectors.toLocaleString("en"),
  });
  const names =
    scene.columns ??
    (channels > 1
      ? [scene.say("trained"), scene.say("frozen")]
      : [scene.say("numbers", { count: dim })]);
  const nameWidth = (right - left) / names.length;
  const { top, bottom } = view.span(focus.positions);

  const channelGrid = (channel) => {
    const box = {
      x: left + channel * (width + 4),
      y: layout.top,
      width,
      height: rows.length * layout.rowHeight,
    };
    const point = (row, column) => ({ kind: "word", position: rows[row], channel, column });
    const vectors = rows.map((position) => scene.vector(position, channel));
    return [
      grid(theme, vectors, box, signedScale(theme, scene.largest.vector), {
        point,
        "data-grid": "matrix",
      }),
      pointed.kind === "word" &&
        pointed.channel === channel &&
        frame(
          cellBox(box, rows.length, dim, pointed.position - rows[0], pointed.column),
          theme.text,
        ),
    ];
  };
  return [
    heading(theme, 1, scene.say("matrix"), 0, 10),
    caption(theme, `${shape} · ${parameters}`, 0, 30, { room: layout.banks.left - 6 }),
    names.map((name, at) =>
      caption(theme, name, left + (at + 0.5) * nameWidth, layout.top - 10, {
        anchor: "middle",
        room: nameWidth,
      }),
    ),
    h("g", {}, wordLabels(view, 3, left - 5)),
    h("g", {}, range(channels).map(channelGrid)),
    frame({ x: 1, y: top, width: right - 1, height: bottom - top }, theme.accent, {
      class: "sliding",
    }),
  ];
}

export function wordLabels({ scene, layout, theme, rows, rowTop, focus }, left, right) {
  return rows.map((position) => {
    const [padding, lit] = [scene.isPadding(position), focus.positions.includes(position)];
    const unknown = !padding && !scene.known[position];
    const opens = !padding && !unknown && scene.can("word");
    return h(
      "g",
      {
        point: () => ({
          kind: "word",
          position,
          channel: 0,
          column: 0,
          opens,
        }),
        class: opens ? "clickable" : undefined,
        "data-lit": lit ? position : undefined,
      },
      label(
        theme,
        scene.word(position) + (unknown ? " ?" : ""),
        right,
        rowTop(position) + layout.rowHeight / 2,
        {
          size: padding ? 11 : Math.min(16, 0.8 * layout.rowHeight),
          anchor: "end",
          room: right - left,
          weight: lit && !padding ? 700 : 400,
          opacity: padding || unknown ? 0.6 : 1,
          "font-style": padding || unknown ? "italic" : undefined,
        },
      ),
    );
  });
}
