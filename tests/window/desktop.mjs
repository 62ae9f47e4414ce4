// A desktop of one test's own: a display, a session bus, a window manager and a notification server.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { until } from "../support/until.mjs";

/** Keys go to whichever window has the focus, so these tests can't share the display of the others. */
export async function startDesktop(world) {
  const firstLine = async (program, ...args) => {
    const { stdout } = world.spawn(program, args, { stdio: ["ignore", "pipe", "ignore"] });
    const lines = createInterface({ input: stdout });
    const [line] = await Promise.race([once(lines, "line"), once(lines, "close")]);
    if (!line) throw new Error(`${program} did not start`);
    return line;
  };
  const [display, bus] = await Promise.all([
    firstLine("Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"),
    firstLine("dbus-daemon", "--session", "--print-address", `--address=unix:path=${world.path}/bus`),
  ]);
  const desktop = new Desktop(world, { DISPLAY: `:${display}`, DBUS_SESSION_BUS_ADDRESS: bus });
  desktop.spawn("openbox");
  await until("the window manager", () => desktop.run("xdotool", "get_desktop").catch(() => false));
  return desktop;
}

class Desktop {
  #world;

  constructor(world, env) {
    this.#world = world;
    /** What a program needs to appear on this desktop. */
    this.env = { ...env, WEBKIT_DISABLE_COMPOSITING_MODE: "1", NO_AT_BRIDGE: "1" };
  }

  spawn(program, args = [], env = {}) {
    return this.#world.spawn(program, args, { stdio: "ignore", env: this.#with(env) });
  }

  async run(program, ...args) {
    const { stdout } = await promisify(execFile)(program, args.map(String), { env: this.#with() });
    return stdout.trim();
  }

  /** The ids of the windows on the screen that have a title with this ending. */
  async windows(title) {
    const search = this.run("xdotool", "search", "--onlyvisible", "--name", `${title.replace("?", "[?]")}$`);
    return (await search.catch(() => "")).split("\n").filter(Boolean);
  }

  window(title) {
    return until(`the window "${title}"`, async () => (await this.windows(title))[0]);
  }

  async size(id) {
    return (await this.run("xdotool", "getwindowgeometry", id)).match(/\d+x\d+/)[0];
  }

  /** Keys have X's names, such as "alt+F4". */
  async press(id, ...keys) {
    await this.run("xdotool", "windowactivate", "--sync", id, "key", ...keys);
  }

  /** Starts Dunst. `clickNext()` waits for a notification, clicks it, and gives what the server was sent. */
  async notifications() {
    this.spawn("dunst");
    const ask = [
      "--print-reply=literal",
      "--dest=org.freedesktop.DBus",
      "/",
      "org.freedesktop.DBus.ListNames",
    ];
    await until("Dunst", async () => (await this.run("dbus-send", ...ask)).includes(".Notifications"));
    const control = (...args) => this.run("dunstctl", ...args);
    return {
      clickNext: async () => {
        await until("a notification", async () => (await control("count", "displayed")) === "1");
        await control("action");
        await control("close-all");
        const [[latest]] = JSON.parse(await control("history")).data;
        return { app: latest.appname.data, title: latest.summary.data, body: latest.body.data };
      },
    };
  }

  #with(env) {
    return { ...this.#world.env, ...this.env, ...env };
  }
}
