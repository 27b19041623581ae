// Page-wide effects that Streamlit has no setting for.

// Streamlit adds a history entry whenever the address changes, so Back would undo keystrokes.
const pushState = history.pushState.bind(history);
history.pushState = (state, unused, url) => {
  const samePage = new URL(url, location.href).pathname === location.pathname;
  return samePage ? history.replaceState(state, unused, url) : pushState(state, unused, url);
};

export default function ({ data }) {
  // The language tag picks Chinese rather than Japanese forms of the characters.
  document.documentElement.lang = data.language === "zh" ? "zh-Hans" : data.language;
  document.documentElement.classList.toggle("lab-presenting", data.presenter);
}
