// The part of Anthropic's streaming Messages API that Claude Code needs.

export const ROUTE = /^\/v1\/messages$/;

export const keyOf = (headers) => headers["x-api-key"];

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
