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
    return this.#withElement(xpath, async (element) => (await call("GET", `${element}/rect`)).height > 0);
  }

  click(xpath) {
    return this.#withElement(xpath, (element) => call("POST", `${element}/click`, {}).then(() => true));
  }

  /** Each chord is a key, such as "a", or keys held together, such as "Shift+R". */
  press(...chords) {
    return this.#strike(chords.map((chord) => chord.split("+").map((key) => KEYS[key] ?? key)));
  }

  type(words) {
    return this.#strike([...words].map((character) => [character]));
  }

  evaluate(expression) {
    return call("POST", `${this.#session}/execute/sync`, { script: `return ${expression}`, args: [] });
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

  #strike(chords) {
    const actions = chords.flatMap((keys) => [
      ...keys.map((value) => ({ type: "keyDown", value })),
      ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
    ]);
    return call("POST", `${this.#session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** Tries `use` on the element's address until it gives something. A time-out tells what the page said. */
  async #withElement(xpath, use) {
    const attempt = async () => {
      const found = await call("POST", `${this.#session}/element`, { using: "xpath", value: xpath });
      return use(`${this.#session}/element/${Object.values(found)[0]}`);
    };
    const patiently = (error) => (NOT_YET.includes(error.code) ? false : Promise.reject(error));
    await until(xpath, () => attempt().catch(patiently)).catch(async (error) => {
      throw new Error(`${error.message}\nThe page says:\n${await this.evaluate("document.body.innerText")}`);
    });
  }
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
