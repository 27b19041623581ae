// Streamlit adds a history entry whenever the address changes, so Back would undo keystrokes.
// Here a new entry takes a new page, or a click that changes one of the parameters in `steps`.

const ANSWER_FIRST_MS = 50;
const pushState = history.pushState.bind(history);
let steps = [];
let clicked = false; // since the last entry
let postponed = null;

export const markSteps = (names) => (steps = names);

// The menu's links make entries of their own.
addEventListener("pointerdown", (event) => (clicked = !event.target.closest?.("a[href]")), true);
addEventListener("keydown", (event) => (clicked = /^(Enter| |Arrow.*)$/.test(event.key)), true);
for (const name of ["input", "popstate"]) addEventListener(name, () => (clicked = false), true);

function changes(url) {
  const [fresh, shown] = [url.searchParams, new URLSearchParams(location.search)];
  const names = new Set([...fresh.keys(), ...shown.keys()]);
  return [...names].filter((name) => fresh.get(name) !== shown.get(name));
}

history.pushState = (state, unused, address) => {
  const [url, shown] = [new URL(address, location.href), location.href];
  const changed = changes(url);
  clearTimeout(postponed);
  if (url.pathname !== location.pathname || (clicked && changed.some((n) => steps.includes(n)))) {
    clicked = false;
    return pushState(state, unused, url);
  }

  const replace = () => history.replaceState(state, unused, url);
  const box = document.querySelector(".st-key-lab-sentence input:focus");
  const isTyped = () => box?.value === url.searchParams.get("sentence");
  if (!isTyped() || changed.join() !== "sentence") return replace();
  // A new address costs the browser as much as the answer costs the server, so it comes second.
  postponed = setTimeout(() => isTyped() && location.href === shown && replace(), ANSWER_FIRST_MS);
};
