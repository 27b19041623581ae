// Shows HTML that Python has escaped, and reports clicks on elements with `data-click`.

// Changes only what differs, which keeps focus and scroll positions and is quicker to lay out.
function patch(parent, wanted) {
  const [old, fresh] = [[...parent.childNodes], [...wanted.childNodes]];
  old.slice(fresh.length).forEach((node) => node.remove());
  fresh.forEach((node, index) => {
    const shown = old[index];
    if (!shown) return parent.append(node);
    if (shown.isEqualNode(node)) return;
    if (!node.tagName || node.tagName !== shown.tagName) return shown.replaceWith(node);
    for (const name of shown.getAttributeNames()) {
      if (!node.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const { name, value } of node.attributes) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
    patch(shown, node);
  });
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root =
    parentElement.querySelector(".lab") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "lab";

  const wanted = document.createElement("template");
  wanted.innerHTML = data.html;
  patch(root, wanted.content);

  root.onclick = (event) => {
    const target = event.target.closest("[data-click]");
    // The second click of a double click would land on whatever was drawn there since.
    if (target && event.detail < 2) setTriggerValue("click", JSON.parse(target.dataset.click));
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
    for (const word of root.querySelectorAll(span ? "[data-position]" : ".lit")) {
      const position = Number(word.dataset.position);
      word.classList.toggle("lit", first <= position && position <= last);
    }
  };
  root.onpointerover = root.onpointerleave = light;
}
