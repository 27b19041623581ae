// Streamlit adds a history entry whenever the address changes, so Back would undo keystrokes.
// Here a new entry takes a new page, or a click that changes one of the parameters in `steps`.

const ANSWER_FIRST_MS = 50;
const pushState = history.pushState.bind(history);
let steps = [];
let click = null; // the last one: the address before it, and whether it has had its entry
let postponed = null;

export const markSteps = (names) => (steps = names);

function onClick(event) {
  const isMenu = event.target.closest?.("a[href]");
  click = { from: location.href, mayStep: !isMenu, stepped: false };
}
for (const name of ["pointerdown", "click"]) addEventListener(name, onClick, true);
addEventListener("keydown", (event) => /^(Enter| |Arrow.*)$/.test(event.key) && onClick(event), true);
for (const name of ["input", "popstate"]) addEventListener(name, () => (click = null), true);

function changes(url) {
  const [fresh, shown] = [url.searchParams, new URLSearchParams(location.search)];
  const names = new Set([...fresh.keys(), ...shown.keys()]);
  return [...names].filter((name) => fresh.get(name) !== shown.get(name));
}

// The next page's parameters can arrive before its path, and must not stay on the page that is left.
function turnPage(state, url) {
  const last = click;
  click = null;
  if (last?.stepped) return history.replaceState(state, "", url);
  if (last) history.replaceState(state, "", last.from);
  pushState(state, "", url);
}

history.pushState = (state, unused, address) => {
  const [url, shown] = [new URL(address, location.href), location.href];
  clearTimeout(postponed);
  if (url.pathname !== location.pathname) return turnPage(state, url);
  const changed = changes(url);
  if (click?.mayStep && !click.stepped && changed.some((name) => steps.includes(name))) {
    click.stepped = true;
    return pushState(state, unused, url);
  }

  const replace = () => history.replaceState(state, unused, url);
  const box = document.querySelector(".st-key-lab-sentence input:focus");
  const isTyped = () => box?.value === url.searchParams.get("sentence");
  if (!isTyped() || changed.join() !== "sentence") return replace();
  // A new address costs the browser as much as the answer costs the server, so it comes second.
  postponed = setTimeout(() => isTyped() && location.href === shown && replace(), ANSWER_FIRST_MS);
};
