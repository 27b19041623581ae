// Lists the text under `root` that cannot be read: overlapping, cut off, squeezed or run together.
// Text in a box that scrolls can be reached. A long text may end in "…" if enough of it shows.

(root) => {
  const SLACK = 1.5; // px
  const ENOUGH_EM = 9;
  const faults = new Set();
  const quote = (node) => {
    const owner = node.parentElement.closest('[class^="lab-"], [class^="cmp-"], [data-testid]');
    const name = owner.dataset.testid ?? owner.classList[0];
    return `"${(node.data ?? node.value).trim().slice(0, 40)}" (${name})`;
  };

  // The boxes around an element that hide what sticks out, the nearest first, and what it floats in.
  const surroundings = new Map();
  function around(box) {
    if (!surroundings.has(box)) {
      const { overflowX, overflowY, display, position } = getComputedStyle(box);
      const outer = box === root || position === "fixed" ? { frames: [] } : around(box.parentElement);
      const open = overflowX === "visible" && overflowY === "visible";
      const frames = open || ["inline", "contents"].includes(display) || box.ownerSVGElement
        ? outer.frames
        : [{ box, overflowX, overflowY, edge: box.getBoundingClientRect() }, ...outer.frames];
      const layer = ["fixed", "sticky"].includes(position) ? box : outer.layer;
      surroundings.set(box, { frames, layer });
    }
    return surroundings.get(box);
  }

  // The part of a line that shows, and the first box that cuts it off for good.
  function visiblePart(line, element) {
    let { left, right, top, bottom } = line;
    let cutBy = null;
    const { frames, layer } = around(element);
    for (const { box, edge, overflowX, overflowY } of frames) {
      if (edge.height <= 1) return null; // folded away, or only for screen readers
      const stuck = (overflow) => ["hidden", "clip"].includes(overflow);
      const across = Math.max(edge.left - left, right - edge.right) > SLACK;
      const down = Math.max(edge.top - top, bottom - edge.bottom) > line.height / 3;
      // The page itself must not scroll sideways.
      if ((across && (box === root || stuck(overflowX))) || (down && stuck(overflowY))) {
        cutBy ??= box;
      }
      if (overflowX !== "visible") {
        [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
      }
      if (overflowY !== "visible" && box !== root) {
        [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
      }
      if (right <= left || bottom <= top) break;
    }
    return { left, right, top, bottom, cutBy, layer };
  }

  function isShortenedWell(box) {
    const style = getComputedStyle(box);
    const marked = style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none";
    const roomy = box.clientWidth >= ENOUGH_EM * parseFloat(style.fontSize);
    return roomy && (marked || style.maskImage !== "none");
  }

  const shortened = new Map(); // what shows -> the whole text
  function checkLookAlike(node, box) {
    const [whole, share] = [box.textContent, box.clientWidth / box.scrollWidth];
    const shown = whole.slice(0, Math.floor(whole.length * share) - 1);
    if ((shortened.get(shown) ?? whole) !== whole) faults.add(`cut to look alike: ${quote(node)}`);
    shortened.set(shown, whole);
  }

  function isSlanted(element) {
    for (let box = element; box !== root; box = box.parentElement) {
      const { transform, rotate } = getComputedStyle(box);
      const { a, b } = box.getScreenCTM?.() ?? new DOMMatrix(transform);
      if (Math.abs(a * b) > 0.01 || rotate !== "none") return true;
    }
    return false;
  }

  const parts = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let node; (node = walker.nextNode()); ) {
    const element = node.parentElement;
    const shows = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (!shows || !node.data.trim() || element.closest('[data-testid="stIconMaterial"]')) continue;
    range.selectNodeContents(node);
    const lines = [...range.getClientRects()];
    const rows = new Set(lines.map((line) => Math.round(line.top))).size;
    if (rows >= 3 && node.data.trim().length < 3 * rows) faults.add(`squeezed: ${quote(node)}`);
    for (const line of lines) {
      const part = visiblePart(line, element);
      if (!part) continue;
      if (part.cutBy && !isShortenedWell(part.cutBy)) faults.add(`cut off: ${quote(node)}`);
      else if (part.cutBy) checkLookAlike(node, part.cutBy);
      if (part.right > part.left && part.bottom > part.top) parts.push({ node, ...part });
    }
  }

  parts.sort((one, other) => one.top - other.top);
  const isNumber = ({ node }) => /^[\d.,%+−-]+$/.test(node.data.trim());
  parts.forEach((one, at) => {
    for (let next = at + 1; parts[next]?.top < one.bottom; next++) {
      const other = parts[next];
      if (one.node === other.node || one.layer !== other.layer) continue;
      const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      const down = Math.min(one.bottom, other.bottom) - other.top;
      const height = Math.min(one.bottom - one.top, other.bottom - other.top);
      const together = isNumber(one) && isNumber(other) && one.node.parentNode !== other.node.parentNode;
      if (down < 0.4 * height || across <= (together ? -2 : SLACK)) continue;
      if (isSlanted(one.node.parentElement) || isSlanted(other.node.parentElement)) continue;
      const kind = across > SLACK ? "overlap" : "run together";
      faults.add(`${kind}: ${quote(one.node)} and ${quote(other.node)}`);
    }
  });

  for (const box of root.querySelectorAll("input[role=combobox]")) {
    const tight = box.clientWidth < (ENOUGH_EM - 2) * parseFloat(getComputedStyle(box).fontSize);
    if (tight && box.value && box.scrollWidth > box.clientWidth + SLACK) {
      faults.add(`cut off: ${quote(box)}`);
    }
  }
  return [...faults];
};
