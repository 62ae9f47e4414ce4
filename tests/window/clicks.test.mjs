// The other tests rely on `click` to act on its element once, and on nothing else.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, openWindow } from "../support/window.mjs";
import { createWorld } from "../support/world.mjs";

/** Two buttons that fill the page. "Shy" trades places with "Other" at the first `event`. */
function addButtons(event) {
  document.getElementById("pair")?.remove();
  const pair = Object.assign(document.createElement("div"), { id: "pair" });
  pair.style.cssText = "position: fixed; inset: 0; z-index: 99; display: flex";
  window.clicked = [];
  for (const textContent of ["Shy", "Other"]) {
    const onclick = () => window.clicked.push(textContent);
    pair.appendChild(Object.assign(document.createElement("button"), { textContent, onclick })).style.flex =
      1;
  }
  pair.addEventListener(event, () => pair.style.setProperty("flex-direction", "row-reverse"), { once: true });
  document.body.append(pair);
}

test("a click reaches a button that moves away, and is never taken for a double click", async (t) => {
  const window = await openWindow(createWorld(t));
  await window.shows(button("Try the demo"));
  for (const event of ["pointerdown", "pointermove"]) {
    await window.evaluate(`(${addButtons})("${event}")`);
    await window.click(button("Shy"));
    await window.click(button("Shy"));
    assert.deepEqual(await window.evaluate("clicked"), ["Shy", "Shy"], event);
  }
});
