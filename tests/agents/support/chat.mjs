// The part of OpenAI's streaming Chat Completions API that OpenCode needs.

export { keyOf, REFUSALS } from "./openai.mjs";

export const ROUTE = /^\/v1\/chat\/completions$/;

export const isAside = (body) => !body.tools?.length;

const parts = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textOf = ({ content }) =>
  parts(content)
    .flatMap((part) => part.text ?? [])
    .join("\n");

export function conversation({ messages, tools, reasoning_effort }) {
  const from = (speaker) => messages.filter(({ role }) => role === speaker);
  return {
    prompts: from("user").map(textOf),
    images: from("user").flatMap(({ content }) => parts(content).flatMap((it) => it.image_url?.url ?? [])),
    tools: JSON.stringify(tools),
    results: from("tool").map(textOf),
    effort: reasoning_effort,
  };
}

export function events({ text, tool, input }, id, model) {
  const chunk = (delta, finish_reason = null) => ({
    id: `chat_${id}`,
    model,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const call = { index: 0, id: `call_${id}`, function: { name: tool, arguments: JSON.stringify(input) } };
  return [
    chunk(tool ? { role: "assistant", tool_calls: [call] } : { role: "assistant", content: text }),
    { ...chunk({}, tool ? "tool_calls" : "stop"), usage: { prompt_tokens: 10, completion_tokens: 10 } },
  ];
}
