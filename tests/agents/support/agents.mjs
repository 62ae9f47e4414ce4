// What differs between the agents: how each is pointed at a model server, and what its tools are called.

import * as anthropic from "./anthropic.mjs";
import * as chat from "./chat.mjs";
import * as google from "./google.mjs";
import * as openai from "./openai.mjs";

const stdioServer = (notes) => notes && { notes: { command: "node", args: [notes] } };

export const claude = {
  name: "claude",
  title: "Claude Code",
  program: "claude-agent-acp",
  installedAt: "node_modules/.bin/claude-agent-acp",
  package: "@agentclientprotocol/claude-agent-acp",
  signIn: "claude-agent-acp --cli auth login",
  api: anthropic,
  projectSettings: ".claude/settings.json",
  otherModel: "sonnet",
  effort: "high",
  reportsCost: true,
  command: { name: "context", gives: /Context Usage/i },

  /** The environment and the files in HOME. With no `key` the agent is signed out. `notes` is an MCP server's script. */
  settings: ({ url, key, notes }) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ...(key && { ANTHROPIC_API_KEY: key }),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
      CLAUDE_CODE_MAX_RETRIES: "0",
    },
    files: notes ? { ".claude.json": JSON.stringify({ mcpServers: stdioServer(notes) }) } : {},
  }),

  create: (path, content) => [{ tool: "Write", input: { file_path: path, content } }],
  replaceLine: (path, before, after) => [
    { tool: "Read", input: { file_path: path } },
    { tool: "Edit", input: { file_path: path, old_string: before, new_string: after } },
  ],
  /** A command that the agent has to ask about. */
  shell: (command) => ({ tool: "Bash", input: { command, description: "Run a script" } }),
  mcp: (server, tool, input) => ({ tool: `mcp__${server}__${tool}`, input }),
};

/** Codex's default model has one tool, which runs JavaScript that calls the others. */
const viaExec = (tool, input) => ({
  tool: "exec",
  input: `text(await tools.${tool}(${JSON.stringify(input)}))`,
});

const patch = (...lines) => viaExec("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"));

const codexConfig = (url, key, notes) => `
model_provider = "scripted"
chatgpt_base_url = "${url}"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
${notes ? `mcp_servers.notes = { command = "node", args = ["${notes}"] }` : ""}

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
  installedAt: "node_modules/.bin/codex-acp",
  package: "@agentclientprotocol/codex-acp",
  signIn: "codex-acp cli login",
  api: openai,
  projectSettings: ".codex/config.toml",
  otherModel: "gpt-5.5",
  effort: "high",
  command: { name: "status", gives: /Model:/ },

  settings: ({ url, key, notes }) => ({
    env: key ? { SCRIPTED_KEY: key } : {},
    files: { ".codex/config.toml": codexConfig(url, key, notes) },
  }),

  create: (path, content) => [patch(`*** Add File: ${path}`, content.trimEnd().replace(/^/gm, "+"))],
  replaceLine: (path, before, after) => [patch(`*** Update File: ${path}`, "@@", `-${before}`, `+${after}`)],
  // Codex asks only about commands that are to run outside its own sandbox.
  shell: (cmd) =>
    viaExec("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "Run a script" }),
  plainShell: (cmd) => viaExec("exec_command", { cmd }),
  mcp: (server, tool, input) => viaExec(`mcp__${server}__${tool}`, input),
};

const openCodeModel = {
  tool_call: true,
  reasoning: true,
  modalities: { input: ["text", "image"], output: ["text"] },
  limit: { context: 200_000, output: 8_000 },
  cost: { input: 3, output: 15 },
};

const openCodeConfig = (url, key, notes) => ({
  autoupdate: false,
  share: "disabled",
  enabled_providers: ["scripted"],
  model: "scripted/first",
  small_model: "scripted/first",
  provider: {
    scripted: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, ...(key && { apiKey: key }) },
      models: { first: openCodeModel, second: openCodeModel },
    },
  },
  ...(notes && { mcp: { notes: { type: "local", command: ["node", notes] } } }),
});

export const opencode = {
  name: "opencode",
  title: "OpenCode",
  program: "opencode",
  // Its install script, which is not run, would put this in `.bin`.
  installedAt: `more/node_modules/opencode-${process.platform}-${process.arch}/bin/opencode`,
  package: "opencode-ai",
  signIn: "opencode auth login",
  api: chat,
  projectSettings: "opencode.json",
  otherModel: "scripted/second",
  effort: "high",
  reportsCost: true,
  command: { name: "init", gives: /AGENTS\.md/ },

  settings: ({ url, key, notes }) => ({
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    },
    files: { ".config/opencode/opencode.json": JSON.stringify(openCodeConfig(url, key, notes)) },
  }),

  create: (filePath, content) => [{ tool: "write", input: { filePath, content } }],
  replaceLine: (filePath, oldString, newString) => [
    { tool: "read", input: { filePath } },
    { tool: "edit", input: { filePath, oldString, newString } },
  ],
  shell: (command) => ({ tool: "bash", input: { command, description: "Run a script" } }),
  mcp: (server, tool, input) => ({ tool: `${server}_${tool}`, input }),
};

/** Folder trust is left on, as it is for a new user. */
const geminiSettings = (notes) => ({
  security: { auth: { selectedType: "gemini-api-key" } },
  model: { name: "gemini-2.5-pro" },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
  privacy: { usageStatisticsEnabled: false },
  mcpServers: stdioServer(notes),
});

export const gemini = {
  name: "gemini",
  title: "Gemini CLI",
  program: "gemini",
  installedAt: "more/node_modules/.bin/gemini",
  package: "@google/gemini-cli",
  signIn: "gemini",
  api: google,
  projectSettings: ".gemini/settings.json",
  otherModel: "gemini-3.8-flash",
  command: { name: "about", gives: /Version/ },

  settings: ({ url, key, notes }) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, ...(key && { GEMINI_API_KEY: key }) },
    files: { ".gemini/settings.json": JSON.stringify(geminiSettings(notes)) },
  }),

  create: (path, content) => [{ tool: "write_file", input: { file_path: path, content } }],
  replaceLine: (path, before, after) => [
    {
      tool: "replace",
      input: { file_path: path, instruction: "Edit", old_string: before, new_string: after },
    },
  ],
  shell: (command) => ({ tool: "run_shell_command", input: { command, description: "Run a script" } }),
  mcp: (server, tool, input) => ({ tool: `mcp_${server}_${tool}`, input }),
};

/** The other two are slower to start, so they are left out of CI. */
export const AGENTS = [claude, codex, ...(process.env.MUSTER_ALL_AGENTS ? [opencode, gemini] : [])];
