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

export function events({ text, tool, input, tokens = 10 }) {
  const part = tool ? { functionCall: { name: tool, args: input } } : { text };
  return [
    {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 10, totalTokenCount: tokens + 10 },
    },
  ];
}

const refusal = (code, status, message, ...details) => ({
  status: code,
  body: { error: { code, message, status, details } },
});
const detail = (type, fields) => ({ "@type": `type.googleapis.com/google.rpc.${type}`, ...fields });
const OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details.";

/** What Google's API answers when it refuses, as steps of a script. */
export const REFUSALS = {
  signedOut: refusal(
    400,
    "INVALID_ARGUMENT",
    "API key expired. Please renew the API key.",
    detail("ErrorInfo", { reason: "API_KEY_INVALID", domain: "googleapis.com" }),
  ),
  limit: refusal(
    429,
    "RESOURCE_EXHAUSTED",
    OVER_QUOTA,
    detail("QuotaFailure", {
      violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }],
    }),
  ),
  overload: refusal(
    503,
    "UNAVAILABLE",
    "This model is currently experiencing high demand. Please try again later.",
  ),
  unknownModel: refusal(
    404,
    "NOT_FOUND",
    "models/gemini-retired is not found for API version v1beta, or is not supported for generateContent.",
  ),
  contextFull: refusal(
    400,
    "INVALID_ARGUMENT",
    "The input token count (1429000) exceeds the maximum number of tokens allowed (1048576).",
  ),
};
