// The part of OpenAI's streaming Responses API that Codex needs.

export const ROUTE = /^\/v1\/responses$/;

export const keyOf = (headers) => headers.authorization?.replace("Bearer ", "");

export const isAside = (body) => Boolean(body.text?.format);

const textOf = (content) =>
  typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");

export function conversation({ input, tools, reasoning }) {
  return {
    prompts: input.filter(({ role }) => role === "user").map(({ content }) => textOf(content)),
    images: input.flatMap(({ content }) => content ?? []).flatMap((part) => part.image_url ?? []),
    effort: reasoning?.effort,
    // An MCP server comes only as its name and instructions, in a developer's message.
    tools: JSON.stringify([tools, input.filter(({ role }) => role === "developer")]),
    results: input
      .filter(({ type }) => type === "custom_tool_call_output")
      .map(({ output }) => textOf(output)),
  };
}

export function events(step, id) {
  if (step.status) {
    const error = step.body?.error ?? { code: "rate_limit_exceeded", message: step.message };
    return [{ type: "response.failed", response: { id: `resp_${id}`, error } }];
  }
  const usage = { input_tokens: 10, output_tokens: 10, total_tokens: 20 };
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    ...(step.tool ? call(step, `call_${id}`) : message(step.text, `msg_${id}`)),
    { type: "response.completed", response: { id: `resp_${id}`, usage } },
  ];
}

function call({ tool, input }, id) {
  const item = { type: "custom_tool_call", call_id: id, name: tool, input };
  return [{ type: "response.output_item.done", item }];
}

function message(text, id) {
  const item = { type: "message", role: "assistant", id };
  return [
    { type: "response.output_item.added", item: { ...item, content: [] } },
    ...text.split(/(?= )/).map((delta) => ({ type: "response.output_text.delta", item_id: id, delta })),
    { type: "response.output_item.done", item: { ...item, content: [{ type: "output_text", text }] } },
  ];
}

const refusal = (status, type, code, message) => ({
  status,
  body: { error: { message, type, param: null, code } },
});

/** What OpenAI's API answers when it refuses, as steps of a script. */
export const REFUSALS = {
  signedOut: refusal(401, "invalid_request_error", "token_expired", "Your authentication token has expired."),
  limit: refusal(429, "tokens", "rate_limit_exceeded", "Rate limit reached on tokens per min (TPM)."),
  overload: refusal(
    503,
    "service_unavailable_error",
    "server_is_overloaded",
    "Our servers are currently overloaded. Please try again later.",
  ),
  unknownModel: refusal(
    404,
    "invalid_request_error",
    "model_not_found",
    "The model `gpt-retired` does not exist or you do not have access to it.",
  ),
  contextFull: refusal(
    400,
    "invalid_request_error",
    "context_length_exceeded",
    "Your input exceeds the context window of this model. Please adjust your input and try again.",
  ),
  unpaid: refusal(
    429,
    "insufficient_quota",
    "insufficient_quota",
    "You exceeded your current quota, please check your plan and billing details.",
  ),
};

/** A ChatGPT plan's limit. `resetsAt` is in seconds. */
export const planLimit = (resetsAt) => ({
  status: 429,
  body: {
    error: {
      type: "usage_limit_reached",
      message: "The usage limit has been reached",
      plan_type: "plus",
      resets_at: resetsAt,
    },
  },
});
