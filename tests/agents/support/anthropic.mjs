// The part of Anthropic's streaming Messages API that Claude Code needs.

export const ROUTE = /^\/v1\/messages$/;

/** A subscription has a token in place of a key. */
export const keyOf = (headers) => headers["x-api-key"] ?? headers.authorization?.replace("Bearer ", "");

export const isAside = (body) => !body.tools?.length;

const blocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (content) =>
  blocks(content)
    .flatMap((block) => block.text ?? [])
    .join("\n");

export function conversation({ messages, tools, output_config }) {
  const heard = messages.filter(({ role }) => role === "user").map(({ content }) => blocks(content));
  const results = heard.flat().filter(({ type }) => type === "tool_result");
  return {
    prompts: heard.map(textOf).filter(Boolean),
    images: heard
      .flat()
      .flatMap(({ type, source }) =>
        type === "image" ? `data:${source.media_type};base64,${source.data}` : [],
      ),
    effort: output_config?.effort,
    tools: JSON.stringify(tools),
    results: results.map(({ content }) => textOf(content)),
  };
}

export function events({ text, tool, input, tokens = 10 }, id, model) {
  const usage = { input_tokens: tokens, output_tokens: tokens };
  const block = tool
    ? { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} }
    : { type: "text", text: "" };
  const deltas = tool
    ? [{ type: "input_json_delta", partial_json: JSON.stringify(input) }]
    : text.split(/(?= )/).map((word) => ({ type: "text_delta", text: word }));
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

const refusal = (status, type, message, headers) => ({
  status,
  headers,
  body: { type: "error", error: { type, message }, request_id: "req_scripted" },
});

/** What Anthropic's API answers when it refuses, as steps of a script. */
export const REFUSALS = {
  signedOut: refusal(401, "authentication_error", "OAuth token has expired. Please obtain a new token."),
  limit: refusal(429, "rate_limit_error", "This request would exceed the rate limit for your organization."),
  overload: refusal(529, "overloaded_error", "Overloaded"),
  unknownModel: refusal(404, "not_found_error", "model: claude-retired"),
  contextFull: refusal(400, "invalid_request_error", "prompt is too long: 214290 tokens > 200000 maximum"),
  unpaid: refusal(
    400,
    "invalid_request_error",
    "Your credit balance is too low to access the Anthropic API.",
  ),
};

/** A subscription's limit: `claim` is five_hour, seven_day or seven_day_opus, and `resetsAt` is in seconds. */
export const planLimit = (claim, resetsAt) =>
  refusal(429, "rate_limit_error", "This request would exceed your account's rate limit.", {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": claim,
    "anthropic-ratelimit-unified-reset": `${resetsAt}`,
  });
