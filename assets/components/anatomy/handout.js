// The handout: one of its sentences at a time. See charts/anatomy/handout.py.

import showAnatomy from "../anatomy.js";
import showHtml from "../html.js";

const [choices, picture, answer] = document.querySelector(".lab-handout").children;
// A reader without scripts, such as a phone's preview, sees every explanation as it stands.
const sentences = [...answer.children].map((section) => {
  section.remove();
  return { html: section.innerHTML, data: JSON.parse(section.dataset.picture) };
});

function show(number) {
  const { html, data } = sentences[number];
  [...choices.children].forEach((chip, at) => chip.classList.toggle("selected", at === number));
  showAnatomy({ parentElement: picture, data });
  showHtml({ parentElement: answer, data: { html } });
}

[...choices.children].forEach((chip, number) => (chip.onclick = () => show(number)));
choices.hidden = false;
show(0);
