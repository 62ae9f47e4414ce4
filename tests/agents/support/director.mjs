// Plays the model for a whole team: each member's request waits until the test says what it does next.

import assert from "node:assert/strict";
import { until } from "../../support/until.mjs";

/** It tells members apart by their standing instructions, which must be `Sign as <name>.` */
export class Director {
  #waiting = new Map();

  attach(agent, model) {
    model.direct((request) => {
      const [, name] = request.prompts.join("\n").match(/Sign as <(.+?)>/);
      return new Promise((answer) => this.#waiting.set(name, { agent, request, answer }));
    });
    return model;
  }

  /** The turn that this member begins next. */
  async turnOf(name) {
    const next = async () => {
      const asked = await until(`${name} to ask its model`, () => this.#waiting.get(name));
      this.#waiting.delete(name);
      return asked;
    };
    return new Turn(await next(), next);
  }
}

class Turn {
  #asked;
  #next;

  constructor(asked, next) {
    [this.#asked, this.#next] = [asked, next];
    this.prompt = asked.request.prompts.at(-1);
  }

  /** Calls the agent's own tools, and gives the last one's result. */
  async play(...steps) {
    for (const step of steps) {
      this.#asked.answer(step);
      this.#asked = await this.#next();
    }
    return this.#asked.request.results.at(-1);
  }

  /** Calls one of the board's tools. Only one that succeeds gives an id or counts. */
  async call(tool, input) {
    const result = await this.play(this.#asked.agent.mcp("muster", tool, input));
    assert.match(result, /\\?"(id|total)\\?":\d/, `${tool}: ${result}`);
  }

  end(text) {
    this.#asked.answer({ text });
  }
}
