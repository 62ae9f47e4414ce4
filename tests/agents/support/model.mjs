// A model server on loopback. It plays a script, one step for each request, and keeps what it was sent.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const KEY = "made-up-key";

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  500: "api_error",
};

export class ScriptedModel {
  /** The requests that were part of a conversation, as `{model, effort, prompts, images, tools, results}`. */
  requests = [];
  /** Hosts that an agent tried to reach with this server as its proxy. None is let through. */
  otherHosts = [];
  #steps = [];
  #choose;
  #api;
  #server = createServer((request, response) => this.#answer(request, response));

  /** `api` is the wire format: anthropic.mjs, openai.mjs, chat.mjs or google.mjs. */
  static async start(api) {
    const model = new ScriptedModel();
    model.#api = api;
    model.#server.on("connect", (request, socket) => {
      model.otherHosts.push(request.url);
      socket.destroy();
    });
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  /**
   * Sets the next answers. A step is `{text}`, which ends the turn; a call of one of the agent's tools,
   * `{tool, input}`; or a failure, `{status, message}` or one of the API's `REFUSALS`, which OpenAI may also
   * send `inStream`.
   */
  script(...steps) {
    this.#steps = steps;
  }

  /**
   * For conversations that run side by side: `choose(request)` gives each step instead, and may take its time.
   */
  direct(choose) {
    this.#choose = choose;
  }

  stop() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  async #answer(request, response) {
    // OpenCode's own retries can't be switched off, only hurried.
    const fail = (status, message, { headers, body } = {}) => {
      response.writeHead(status, { "content-type": "application/json", "retry-after-ms": "1", ...headers });
      const error = { type: ERROR_TYPES[status], code: status, message };
      response.end(JSON.stringify(body ?? { type: "error", error }));
    };
    const route = request.url.split("?")[0].match(this.#api.ROUTE);
    if (!route) return fail(404, "No such route");
    if (this.#api.keyOf(request.headers) !== KEY) return fail(401, "Incorrect API key provided");

    // An agent that is stopped hangs up part of the way through.
    const body = await json(request).catch(() => null);
    if (!body) return;
    body.model ??= route.groups.model;
    const answer = this.#stepFor(body);
    const id = `${this.requests.length}`;
    const step = await answer;
    if (step.status && !step.inStream) return fail(step.status, step.message, step);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of this.#api.events(step, id, body.model)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  #stepFor(body) {
    // OpenCode answers a full context by asking for a summary, and would go round for ever if it got one.
    if (this.#steps[0] === this.#api.REFUSALS.contextFull && this.#api.isAside(body)) return this.#steps[0];
    // Agents also ask the model to name the conversation, at a time of their choosing. Claude Code would charge for it.
    if (this.#api.isAside(body)) return { text: JSON.stringify({ title: "A test" }), tokens: 0 };
    this.requests.push({ model: body.model, ...this.#api.conversation(body) });
    if (this.#choose) return this.#choose(this.requests.at(-1));
    // A failure lasts, however often the agent tries again.
    if (this.#steps[0]?.status) return this.#steps[0];
    return this.#steps.shift() ?? { text: "The script has ended." };
  }
}
