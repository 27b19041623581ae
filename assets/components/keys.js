// A key presses the button in `.lab-keys` whose `data-key` it is, unless the user is typing.

const PATIENCE_MS = 1500;
let last = { row: null, at: 0 };

function press(event) {
  const isTyping = event.target.closest("input[type=text], input:not([type]), textarea");
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || isChord || event.repeat || document.querySelector('[role="dialog"]')) return;
  const keys = document.querySelector(".lab-keys");
  const button = keys?.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!button) return;
  event.preventDefault();
  // Until the next text is drawn, a second key would land on the one that was just labelled.
  if (keys.dataset.row === last.row && event.timeStamp - last.at < PATIENCE_MS) return;
  last = { row: keys.dataset.row, at: event.timeStamp };
  button.click();
}

export default function () {
  document.addEventListener("keydown", press); // adding the same function again does nothing
}
