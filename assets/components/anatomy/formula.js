// A line of arithmetic: named numbers in boxes, with operators between them.

import { caption, cell, label, textWidth } from "./marks.js";
import { sum } from "./scene.js";
import { h } from "./tree.js";

const HEIGHT = 27;

/** A part is an operator (a string) or `{value, name, scale, id, hidden}`; `text` replaces `value`. */
export function formula(theme, parts, { x, y, width }) {
  const natural = (part) =>
    typeof part === "string"
      ? textWidth(theme, part, 16) + 16
      : Math.max(
          58,
          textWidth(theme, part.name ?? "", 12),
          part.text ? textWidth(theme, part.text, 17, 700) + 8 : 0,
        );
  const squeeze = Math.min(1, width / sum(parts.map(natural)));
  let left = x + (width - squeeze * sum(parts.map(natural))) / 2;
  return parts.map((part) => {
    const box = { x: left, y, width: squeeze * natural(part), height: HEIGHT };
    const [middle, centred] = [left + box.width / 2, { anchor: "middle", room: box.width }];
    left += box.width;
    if (typeof part === "string")
      return label(theme, part, middle, y + HEIGHT / 2, { size: 16, anchor: "middle" });
    return h(
      "g",
      {},
      part.text
        ? label(theme, part.text, middle, y + HEIGHT / 2, {
            size: 17,
            weight: 700,
            ...centred,
            "data-term": part.id,
          })
        : cell(theme, part.hidden ? null : part.value, box, part.scale, {
            digits: 3,
            "data-term": part.id,
          }),
      part.name &&
        caption(theme, part.name, middle, y + HEIGHT + 10, { ...centred, room: box.width + 12 }),
    );
  });
}
