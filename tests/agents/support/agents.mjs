// What differs between the two agents: how each is pointed at a model server, and what its tools are called.

import * as anthropic from "./anthropic.mjs";
import * as openai from "./openai.mjs";

export const claude = {
  name: "claude",
  title: "Claude Code",
  program: "claude-agent-acp",
  api: anthropic,
  otherModel: "haiku",

  /** The environment and the files in HOME. With no `key` the agent is signed out. */
  settings: (url, key) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ...(key && { ANTHROPIC_API_KEY: key }),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
      CLAUDE_CODE_MAX_RETRIES: "0",
    },
    files: {},
  }),

  create: (path, content) => [{ tool: "Write", input: { file_path: path, content } }],
  replaceLine: (path, before, after) => [
    { tool: "Read", input: { file_path: path } },
    { tool: "Edit", input: { file_path: path, old_string: before, new_string: after } },
  ],
  /** A command that the agent has to ask about. */
  shell: (command) => ({ tool: "Bash", input: { command, description: "Run a script" } }),
  board: (tool, input) => ({ tool: `mcp__muster__${tool}`, input }),
};

/** Codex's default model has one tool, which runs JavaScript that calls the others. */
const viaExec = (tool, input) => ({
  tool: "exec",
  input: `text(await tools.${tool}(${JSON.stringify(input)}))`,
});

const patch = (...lines) => viaExec("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"));

const codexConfig = (url, key) => `
model_provider = "scripted"
chatgpt_base_url = "${url}"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
${key ? 'env_key = "SCRIPTED_KEY"' : "requires_openai_auth = true"}
`;

export const codex = {
  name: "codex",
  title: "Codex",
  program: "codex-acp",
  api: openai,
  otherModel: "gpt-5.5",

  settings: (url, key) => ({
    env: key ? { SCRIPTED_KEY: key } : {},
    files: { ".codex/config.toml": codexConfig(url, key) },
  }),

  create: (path, content) => [patch(`*** Add File: ${path}`, content.trimEnd().replace(/^/gm, "+"))],
  replaceLine: (path, before, after) => [patch(`*** Update File: ${path}`, "@@", `-${before}`, `+${after}`)],
  // Codex asks only about commands that are to run outside its own sandbox.
  shell: (cmd) =>
    viaExec("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "Run a script" }),
  board: (tool, input) => viaExec(`mcp__muster__${tool}`, input),
};

export const AGENTS = [claude, codex];
