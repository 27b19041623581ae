// The pointer, the wheel, the keys and the size of the window.

const USES_KEYS = "input:not([type=checkbox], [type=radio]), textarea, select, [role=listbox]";
const USES_ARROWS = "input, [role=tab], [role=radio], [role=slider]";

export function listen(anatomy) {
  const { root, player } = anatomy;
  const place = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(
      anatomy.svg.getScreenCTM().inverse(),
    );
  const handler = (event, name) =>
    event.composedPath().find((node) => node instanceof SVGElement && node[name])?.[name];
  const pointed = (event) => handler(event, "point")?.(place(event).x, place(event).y) ?? null;

  let drag = null;
  root.onpointerdown = (event) => {
    drag = handler(event, "drag");
    if (!drag) return;
    root.setPointerCapture(event.pointerId);
    drag(place(event).y);
  };
  root.onlostpointercapture = () => (drag = null);
  root.onpointermove = (event) => (drag ? drag(place(event).y) : player.point(pointed(event)));
  root.onpointerleave = (event) => event.pointerType === "mouse" && player.point(null);
  root.onclick = (event) => {
    const target = pointed(event);
    if (!target) return;
    choose(anatomy, target);
    // A finger cannot point without choosing.
    player.point(target);
  };

  let unspent = 0;
  root.addEventListener(
    "wheel",
    (event) => {
      const { layout } = anatomy;
      const { y } = place(event);
      if (y < layout.top || y > layout.bottom || event.ctrlKey) return;
      const { firstRow, endRow } = anatomy.scene;
      // At either end of the text, the page scrolls as usual.
      if (player.scroll === (event.deltaY < 0 ? firstRow : endRow - layout.rowsInView)) return;
      event.preventDefault();
      unspent += event.deltaY / layout.rowHeight;
      const rows = Math.trunc(unspent);
      unspent -= rows;
      player.pointed = null;
      player.scrollTo(player.scroll + rows);
    },
    { passive: false },
  );

  // A notebook has other uses for the keys, so there the picture takes only those in its widget.
  const widget = root.closest(".lab-widget");
  const leaving = new AbortController();
  const whileShown = (target, name, action) =>
    target.addEventListener(name, (event) => (root.isConnected ? action(event) : leaving.abort()), {
      capture: true,
      signal: target === widget ? undefined : leaving.signal,
    });
  let tabbing = false;
  whileShown(widget ?? document, "pointerdown", () => (tabbing = false));
  whileShown(widget ?? document, "keydown", (event) => {
    tabbing ||= event.key === "Tab";
    press(anatomy, event, tabbing);
  });

  const refresh = () => {
    if (!root.isConnected) return;
    anatomy.measure();
    player.scrollTo(player.scroll);
  };
  whileShown(window, "resize", refresh);
  new ResizeObserver(() => requestAnimationFrame(refresh)).observe(root);
  // anatomy.css makes a change of theme a transition.
  root.ontransitionend = (event) => event.target === root && refresh();
}

function choose(anatomy, { kind, filter, window, target, position, opens }) {
  const { player, send } = anatomy;
  if (opens) send("word", position);
  else if (kind === "map") player.select(filter, window);
  else if (filter !== undefined) anatomy.follow(filter);
  else if (target !== undefined) send("explain", target);
}

/** While `tabbing`, the focus is where the user put it to press Space, not where a click left it. */
function press({ root, player }, event, tabbing) {
  const { key, target } = event;
  const takeKeys = () => root.focus({ preventScroll: true });
  // Enter in the sentence box hands the keys to the picture.
  if (key === "Enter" && !event.isComposing && target.closest("[class*=lab-sentence]"))
    return setTimeout(takeKeys);
  if (event.altKey || event.ctrlKey || event.metaKey || target.closest(USES_KEYS)) return;

  const presenting = document.documentElement.classList.contains("lab-presenting");
  const { top, bottom } = root.getBoundingClientRect();
  const inView = bottom > 0 && top < innerHeight;
  const stepping = (direction) => () => player.stepBy(direction);
  const turning = (direction) => () => player.select(player.neighbour(direction).number);
  const playing = () => {
    takeKeys();
    player.playOrPause();
  };
  // Keys that would scroll the page are taken only in the picture, or from a presenter's clicker.
  const actions = {
    ...(!target.closest(USES_ARROWS) && { ArrowLeft: stepping(-1), ArrowRight: stepping(1) }),
    ...(presenting && { PageUp: stepping(-1), PageDown: stepping(1) }),
    ...(root.contains(target) && { ArrowUp: turning(-1), ArrowDown: turning(1) }),
    ...((target === root || (inView && !tabbing)) && { " ": playing }),
  };
  if (!Object.hasOwn(actions, key)) return;
  event.preventDefault();
  event.stopPropagation();
  actions[key]();
}
