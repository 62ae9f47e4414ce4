/** Task 1's agent log: its entries `of` one kind, what the agent `said`, and each tool call as it ended. */
export async function agentLog(repo) {
  const { lines } = await repo.muster("task", "log", 1);
  const of = (kind) => lines.map(({ entry }) => entry).filter((entry) => entry.kind === kind);
  const calls = new Map(of("tool").map(({ call }) => [call.id, call]));
  const pieces = of("message").map(({ text }) => text);
  return { of, said: pieces.join(""), calls: [...calls.values()] };
}
