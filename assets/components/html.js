// Shows HTML that Python has escaped, and reports clicks on elements with `data-click`.

export default function ({ parentElement, data, setTriggerValue }) {
  const root =
    parentElement.querySelector(".lab") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "lab";

  if (root.shown !== data.html) {
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.click;
    root.innerHTML = root.shown = data.html;
    if (focused) root.querySelector(`[data-click="${CSS.escape(focused)}"]`)?.focus();
  }

  root.onclick = (event) => {
    const target = event.target.closest("[data-click]");
    if (target) setTriggerValue("click", JSON.parse(target.dataset.click));
  };
  root.onkeydown = (event) => {
    if (["Enter", " "].includes(event.key) && event.target.matches("[data-click]:not(button)")) {
      event.preventDefault();
      event.target.click();
    }
  };

  // Pointing at an element with `data-span="first last"` lights up those words.
  const light = (event) => {
    const span = event.target.closest("[data-span]")?.dataset.span;
    const [first, last] = span?.split(" ").map(Number) ?? [];
    for (const word of root.querySelectorAll("[data-position]")) {
      const position = Number(word.dataset.position);
      word.classList.toggle("lit", first <= position && position <= last);
    }
  };
  root.onpointerover = root.onpointerleave = light;
}
