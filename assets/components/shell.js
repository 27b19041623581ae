// Page-wide effects that Streamlit has no setting for.

const ANSWER_FIRST_MS = 50;
const pushState = history.pushState.bind(history);
let postponed = null;

function withoutSentence(address) {
  const url = new URL(address);
  url.searchParams.delete("sentence");
  url.searchParams.sort();
  return url.href;
}

// Streamlit adds a history entry whenever the address changes, so Back would undo keystrokes.
history.pushState = (state, unused, address) => {
  const [url, shown] = [new URL(address, location.href), location.href];
  clearTimeout(postponed);
  if (url.pathname !== location.pathname) return pushState(state, unused, url);

  const replace = () => history.replaceState(state, unused, url);
  const box = document.querySelector(".st-key-lab-sentence input:focus");
  const isTyped = () => box?.value === url.searchParams.get("sentence");
  if (!isTyped() || withoutSentence(url) !== withoutSentence(shown)) return replace();
  // A new address costs the browser as much as the answer costs the server, so it comes second.
  postponed = setTimeout(() => isTyped() && location.href === shown && replace(), ANSWER_FIRST_MS);
};

export default function ({ data }) {
  // The language tag picks Chinese rather than Japanese forms of the characters.
  document.documentElement.lang = data.language === "zh" ? "zh-Hans" : data.language;
  document.documentElement.classList.toggle("lab-presenting", data.presenter);
  for (const [name, text] of Object.entries(data.texts)) {
    document.documentElement.style.setProperty(`--lab-${name}`, JSON.stringify(text));
  }
}
