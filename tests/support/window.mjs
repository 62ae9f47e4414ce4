// The real window on a world's engine, driven through WebKitWebDriver. It needs a display.

import { once } from "node:events";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { until } from "./until.mjs";
import { musterBin } from "./world.mjs";

export const desktopBin = join(dirname(musterBin), "muster-desktop");

const CALL_MS = 60_000;

/** WebDriver's codes for keys that are no character. */
const KEYS = { Enter: "\uE007", Shift: "\uE008", Control: "\uE009", Escape: "\uE00C" };

/** Refusals that only mean that the page has not settled yet. */
const NOT_YET = [
  "no such element",
  "stale element reference",
  "element not interactable",
  "element click intercepted",
];

/** Longer than the time within which WebKit counts two clicks at one spot as a double click. */
const DOUBLE_CLICK_MS = 600;

// Elements are named by XPath. A button's text ends with its key, if it has one.
export const text = (words) => `//*[text()[contains(., "${words}")] or normalize-space() = "${words}"]`;
export const button = (label) => `//button[not(@disabled)][text()[normalize-space() = "${label}"]]`;
export const card = (title) => `//article[a = "${title}"]`;
export const state = (name) => `//header[h1 or */h1]//*[. = "${name}"]`;
export const dialog = "//*[@role = 'dialog']";

export async function openWindow(world, { route, env } = {}) {
  const port = await freePort();
  const { DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS } = process.env;
  world.spawn("WebKitWebDriver", [`--port=${port}`], {
    stdio: "ignore",
    env: {
      ...world.env,
      DISPLAY,
      XAUTHORITY,
      DBUS_SESSION_BUS_ADDRESS,
      TAURI_WEBVIEW_AUTOMATION: "true",
      // A virtual display has no GPU.
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
      NO_AT_BRIDGE: "1",
      ...env,
    },
  });
  const driver = `http://127.0.0.1:${port}`;
  await until("WebKitWebDriver", () => call("GET", `${driver}/status`).catch(() => false));

  const program = { binary: desktopBin, args: route ? [route] : [] };
  const launchedAt = performance.now();
  const { sessionId } = await call("POST", `${driver}/session`, {
    capabilities: { alwaysMatch: { "webkitgtk:browserOptions": program } },
  });
  const window = new Window(`${driver}/session/${sessionId}`, launchedAt);
  world.onDispose(() => window.close());
  return window;
}

class Window {
  #session;
  #closing;
  #mayClickAt = 0;

  constructor(session, launchedAt) {
    this.#session = session;
    this.launchedAt = launchedAt;
  }

  close() {
    this.#closing ??= call("DELETE", this.#session);
    return this.#closing;
  }

  /** By its size, since the driver's own `displayed` is false for some text in dialogs that is in plain sight. */
  shows(xpath) {
    return this.#withElement(xpath, async ({ url }) => (await call("GET", `${url}/rect`)).height > 0);
  }

  /** Waits until nothing matches. Keys go to a dialog until it has closed, whatever the page behind it shows. */
  lacks(xpath) {
    const find = () => call("POST", `${this.#session}/elements`, { using: "xpath", value: xpath });
    return this.#until(`no ${xpath}`, async () => (await find()).length === 0);
  }

  /**
   * Clicks the element exactly once. The driver clicks where the element was a moment ago, so a click that would
   * land elsewhere, or count as a double click, is kept from the page and tried again.
   */
  click(xpath) {
    return this.#withElement(xpath, async ({ url, reference }) => {
      if (performance.now() < this.#mayClickAt) return false;
      await this.#execute(`window.endClick = (${guardClick})(arguments[0])`, reference);
      const refusal = await call("POST", `${url}/click`, {}).catch((error) => error);
      // A page that has been replaced or closed was so by the click, since the guard lets no other through.
      const outcome = await this.#execute("return window.endClick()").catch(() => "landed");
      if (outcome === "landed") return true;
      if (refusal) throw refusal;
      if (outcome === "repeated") this.#mayClickAt = performance.now() + DOUBLE_CLICK_MS;
      return false;
    });
  }

  /** Each chord is a key, such as "a", or keys held together, such as "Shift+R". */
  press(...chords) {
    return this.#strike(chords.map((chord) => chord.split("+").map((key) => KEYS[key] ?? key)));
  }

  type(words) {
    return this.#strike([...words].map((character) => [character]));
  }

  evaluate(expression) {
    return this.#execute(`return ${expression}`);
  }

  resize({ width, height }) {
    return call("POST", `${this.#session}/window/rect`, { width, height });
  }

  /** A PNG's bytes. */
  async screenshot() {
    // The driver waits for the next paint, which a page at rest never makes.
    await this.evaluate(
      `void document.body.animate({ opacity: [1, 0.9999] }, { duration: 100, iterations: 100 })`,
    );
    return Buffer.from(await call("GET", `${this.#session}/screenshot`), "base64");
  }

  #execute(script, ...args) {
    return call("POST", `${this.#session}/execute/sync`, { script, args });
  }

  #strike(chords) {
    const actions = chords.flatMap((keys) => [
      ...keys.map((value) => ({ type: "keyDown", value })),
      ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
    ]);
    return call("POST", `${this.#session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** Tries `use` on the element until it gives something. */
  #withElement(xpath, use) {
    return this.#until(xpath, async () => {
      const reference = await call("POST", `${this.#session}/element`, { using: "xpath", value: xpath });
      return use({ reference, url: `${this.#session}/element/${Object.values(reference)[0]}` });
    });
  }

  /** A time-out tells what the page said. */
  async #until(what, attempt) {
    const patiently = (error) => (NOT_YET.includes(error.code) ? false : Promise.reject(error));
    await until(what, () => attempt().catch(patiently)).catch(async (error) => {
      throw new Error(`${error.message}\nThe page says:\n${await this.evaluate("document.body.innerText")}`);
    });
  }
}

/**
 * Runs in the page, and lets the next click through only if it is a single one on `element`. Returns a function that
 * ends the guard, and tells whether the click "landed", "missed" or was "repeated".
 */
function guardClick(element) {
  let [outcome, wasPressed] = ["missed", false];
  function guard(event) {
    if (!event.isTrusted || outcome === "landed") return;
    const isOnIt = element.contains(event.target);
    if (event.type === "pointerdown") wasPressed = isOnIt;
    if (event.detail > 1) outcome = "repeated";
    // A menu opens on the press, and then takes the pointer from the rest of the page.
    const acts = event.type === (element.ariaHasPopup === "menu" ? "pointerdown" : "click");
    if (wasPressed && acts && isOnIt && outcome !== "repeated") outcome = "landed";
    // A press that the page has seen gets its release, or it would turn into a drag.
    else if (!wasPressed || acts) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }
  const removal = new AbortController();
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    addEventListener(type, guard, { capture: true, signal: removal.signal });
  return () => {
    removal.abort();
    return outcome;
  };
}

async function call(method, url, body) {
  const response = await fetch(url, {
    method,
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(CALL_MS),
  });
  const { value } = await response.json();
  if (!response.ok) throw Object.assign(new Error(`${value.error}: ${value.message}`), { code: value.error });
  return value;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
