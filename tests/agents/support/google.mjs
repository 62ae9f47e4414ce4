// The part of Google's Gemini API that Gemini CLI needs.

export const ROUTE = /^\/v1beta\/models\/(?<model>[^:]+):(streamG|g)enerateContent$/;

export const keyOf = (headers) => headers["x-goog-api-key"];

export const isAside = (body) => !body.tools?.length;

export function conversation({ contents, tools, generationConfig }) {
  const heard = contents.filter(({ role }) => role === "user").map(({ parts }) => parts);
  const all = (field) => heard.flat().flatMap((part) => part[field] ?? []);
  return {
    prompts: heard.map((parts) => parts.flatMap((part) => part.text ?? []).join("\n")).filter(Boolean),
    images: all("inlineData").map(({ mimeType, data }) => `data:${mimeType};base64,${data}`),
    tools: JSON.stringify(tools),
    results: all("functionResponse").map(({ response }) => JSON.stringify(response)),
    effort: generationConfig?.thinkingConfig?.thinkingLevel,
  };
}

export function events({ text, tool, input }) {
  const part = tool ? { functionCall: { name: tool, args: input } } : { text };
  return [
    {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 },
    },
  ];
}
