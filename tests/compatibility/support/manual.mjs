// Reads the commands, routes and tools out of a release's manual.

const sections = (page) => page.split(/^### /m).slice(1);
const heading = (section) => section.split("\n")[0];
const valuesIn = (text) =>
  text
    .match(/One of: ([\w, -]+)/)?.[1]
    .trim()
    .split(", ") ?? [];

/** `{"task add": {usage, arguments: {"--permissions <PERMISSIONS>": ["ask", …], …}}}` */
export function commandsIn(page) {
  const command = (section) => {
    const rows = [...section.matchAll(/^\| `(.+?)` \| (.*) \|$/gm)];
    return {
      usage: section.match(/^ {4}(muster .*)/m)[1],
      arguments: Object.fromEntries(rows.map(([, name, meaning]) => [name, valuesIn(meaning)])),
    };
  };
  return Object.fromEntries(sections(page).map((it) => [heading(it).replace("muster ", ""), command(it)]));
}

/** `{"GET /api/projects/P/tasks": "what the manual gives as its result"}` */
export function routesIn(page) {
  const routes = {};
  let base = "";
  for (const line of page.split("\n")) {
    base = line.match(/^Under `(.+?)`/)?.[1] ?? base;
    const cells = line.split("|");
    const named = [...(cells[1] ?? "").matchAll(/`(GET|POST|PUT|PATCH|DELETE) ?(.*?)`/g)];
    for (const [index, [, method]] of named.entries()) {
      // In "`GET`, `POST /members`", both have the path.
      const path = named.slice(index).find(([, , path]) => path)?.[2] ?? "";
      routes[`${method} ${base}${path}`] = cells[3].trim();
    }
  }
  return routes;
}

/** `{task_list: {"owner?": [], "relationship": ["blocks", …]}}` */
export function toolsIn(page) {
  const parameters = (section) =>
    [...section.matchAll(/^- `(.+?)`(.*)/gm)].map(([, name, meaning]) => [name, valuesIn(meaning)]);
  return Object.fromEntries(sections(page).map((it) => [heading(it), Object.fromEntries(parameters(it))]));
}
