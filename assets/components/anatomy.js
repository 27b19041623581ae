// The network as one picture. Python sends a Trace; stepping and pointing never leave the browser.

import { download } from "./anatomy/download.js";
import { listen } from "./anatomy/input.js";
import { layOut } from "./anatomy/layout.js";
import { picture } from "./anatomy/picture.js";
import { Player } from "./anatomy/player.js";
import { readScene, readTheme } from "./anatomy/scene.js";
import { toolbar } from "./anatomy/toolbar.js";
import { h, patch } from "./anatomy/tree.js";

class Anatomy {
  constructor(parent) {
    this.root = parent.appendChild(document.createElement("div"));
    Object.assign(this.root, { className: "lab-anatomy", tabIndex: -1, anatomy: this });
    this.player = new Player(
      () => this.draw(),
      () => this.root.isConnected,
    );
    listen(this);
  }

  get svg() {
    return this.root.querySelector(".lab-anatomy-canvas svg");
  }

  show(data, send) {
    // A filter may have been picked in a chart further down the page.
    if (data.picks > this.scene?.picks)
      this.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
    this.send = (event, value) => this.scene.can(event) && send(event, value);
    this.scene = readScene(data);
    this.measure();
    this.player.load(this.scene);
  }

  measure() {
    this.scene.theme = readTheme(this.root, this.scene.colours);
    this.layout = layOut(this.scene, this.root);
    this.player.rowsInView = this.layout.rowsInView;
  }

  // A filter that is not drawn yet has to come from the server; the others answer at once.
  follow(number) {
    if (this.scene.filter(number)) this.player.select(number);
    this.send("pick", number);
  }

  download() {
    download(this.svg, this.scene.theme.background);
  }

  draw() {
    const canvas = h(
      "div",
      { class: "lab-anatomy-canvas" },
      picture(this.scene, this.layout, this.player),
    );
    patch(this.root, [toolbar(this), canvas]);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const anatomy =
    parentElement.querySelector(".lab-anatomy")?.anatomy ?? new Anatomy(parentElement);
  anatomy.show(data, setTriggerValue);
}
