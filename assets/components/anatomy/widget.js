// The notebook's widget: a sentence box, the answer and the picture. See charts/anatomy/widget.py.

import showAnatomy from "../anatomy.js";
import showHtml from "../html.js";

function render({ model, el }) {
  el.innerHTML = model.get("_frame");
  const [box, answer, picture] = el.querySelector(".lab-widget").children;
  const setTriggerValue = (event, value) => model.send({ event, value });

  const type = (event) => {
    if (event.isComposing) return;
    model.set("text", box.value);
    model.save_changes();
  };
  box.addEventListener("input", type);
  box.addEventListener("compositionend", type);

  const views = {
    text(text) {
      // The kernel's echo of an earlier keystroke must not undo later ones.
      if (!box.matches(":focus")) box.value = text.replaceAll("\n", " ");
    },
    _answer: (html) => showHtml({ parentElement: answer, data: { html }, setTriggerValue }),
    _picture(data) {
      picture.hidden = !data;
      if (data) showAnatomy({ parentElement: picture, data, setTriggerValue });
    },
  };
  for (const [name, show] of Object.entries(views)) {
    show(model.get(name));
    model.on(`change:${name}`, () => show(model.get(name)));
  }
}

export default { render };
