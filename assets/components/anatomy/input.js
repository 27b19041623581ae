// The pointer, the wheel, the keys and the size of the window.

const OWN_KEYS = "input, textarea, select, [role=tab], [role=radio], [role=slider], [role=listbox]";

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
    if (target) choose(anatomy, target);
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

  const leaving = new AbortController();
  const whileShown = (action) => (event) => (root.isConnected ? action(event) : leaving.abort());
  const resize = whileShown(() => {
    anatomy.measure();
    player.scrollTo(player.scroll);
  });
  document.addEventListener(
    "keydown",
    whileShown((event) => press(anatomy, event)),
    leaving,
  );
  addEventListener("resize", resize, leaving);
  new ResizeObserver(() => requestAnimationFrame(resize)).observe(root);
}

function choose(anatomy, { kind, filter, window, target, position, opens }) {
  const { player, send } = anatomy;
  if (opens) send("word", position);
  else if (kind === "map") player.select(filter, window);
  else if (filter !== undefined) anatomy.follow(filter);
  else if (target !== undefined) send("explain", target);
}

function press({ root, player }, event) {
  const presenting = document.documentElement.classList.contains("lab-presenting");
  // Enter in the sentence box hands the keys to the picture.
  if (event.key === "Enter" && !event.isComposing && event.target.closest(".st-key-lab-sentence")) {
    return setTimeout(() => root.focus({ preventScroll: true }));
  }
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest(OWN_KEYS)) return;
  const stepping = (direction) => () => player.stepBy(direction);
  const turning = (direction) => () => player.select(player.neighbour(direction).number);
  // Keys that would scroll the page are taken only in the picture, or from a presenter's clicker.
  const actions = {
    ArrowLeft: stepping(-1),
    ArrowRight: stepping(1),
    ...(presenting && { PageUp: stepping(-1), PageDown: stepping(1) }),
    ...(root.contains(event.target) && { ArrowUp: turning(-1), ArrowDown: turning(1) }),
    ...((event.target === root || (presenting && !event.target.closest("button, a"))) && {
      " ": () => player.playOrPause(),
    }),
  };
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
