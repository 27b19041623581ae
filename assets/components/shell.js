// Page-wide effects that Streamlit has no setting for.

import { markSteps } from "./history.js";

const YEAR_SECONDS = 365 * 24 * 3600;
const entryPath = new URL(performance.getEntriesByType("navigation")[0].name).pathname;
let paths = [];

// Streamlit keeps the theme by the path at which the visit began, so a reload elsewhere lost it.
function shareTheme() {
  const key = (path) => `stActiveTheme-${path}-v2`;
  const theme = localStorage.getItem(key(entryPath));
  if (theme) for (const path of paths) localStorage.setItem(key(path), theme);
}
addEventListener("pagehide", shareTheme);

// Its many modules load while the user reads, so that the first visit does not wait for them.
setTimeout(() => import("./anatomy.js"), 1000);

export default function ({ data }) {
  markSteps(data.steps);
  paths = ["", ...data.pages].map((name) => new URL(`../../${name}`, import.meta.url).pathname);
  shareTheme();
  if (data.cookie) document.cookie = `${data.cookie}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;

  // The language tag picks Chinese rather than Japanese forms of the characters.
  document.documentElement.lang = data.language === "zh" ? "zh-Hans" : data.language;
  document.documentElement.classList.toggle("lab-presenting", data.presenter);
  for (const [name, text] of Object.entries(data.texts)) {
    document.documentElement.style.setProperty(`--lab-${name}`, JSON.stringify(text));
  }
}
