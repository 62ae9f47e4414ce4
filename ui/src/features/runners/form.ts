// A runner as the text of a form's fields, and back.

import type { Runner, RunnerTarget } from "../../api/types";
import { linesOf } from "../../lib/lines";
import { wholeNumber } from "../../lib/numberFields";

export const BLANK = {
  name: "",
  kind: "ssh" as RunnerTarget["kind"],
  host: "",
  asSandbox: false,
  image: "",
  namespace: "",
  context: "",
  cpu: "",
  memory: "",
  secrets: "",
  slots: "",
  variables: "",
  files: "",
};

export type Fields = typeof BLANK;

/** With no name, the key of a new runner's draft. */
export const draftKey = (name = "") => `form.runner.${name}` as const;

export const fieldsOf = ({ name, target, slots, env, files }: Runner): Fields => ({
  ...BLANK,
  ...targetFieldsOf(target),
  name,
  slots: String(slots ?? ""),
  variables: env.join("\n"),
  files: files.join("\n"),
});

function targetFieldsOf(target: RunnerTarget): Partial<Fields> {
  if (target.kind !== "kubernetes") return target;
  const { context, cpu, memory, secrets } = target;
  return {
    ...target,
    context: context ?? "",
    cpu: cpu ?? "",
    memory: memory ?? "",
    secrets: secrets.join("\n"),
  };
}

export function isComplete({ name, kind, host, image, namespace }: Fields) {
  const required = { ssh: [host], container: [image], kubernetes: [namespace, image] }[kind];
  return [name, ...required].every((text) => text.trim());
}

/** Throws if the slots are no number. The engine judges the rest. */
export const runnerOf = (fields: Fields): Runner => ({
  name: fields.name.trim(),
  target: targetOf(fields),
  slots: fields.slots.trim() ? wholeNumber(fields.slots, 1, "Agents at once") : null,
  env: linesOf(fields.variables),
  files: linesOf(fields.files),
});

function targetOf({ kind, host, asSandbox, image, namespace, context, cpu, memory, secrets }: Fields) {
  if (kind === "ssh") return { kind, host: host.trim(), asSandbox };
  if (kind === "container") return { kind, image: image.trim() };
  return {
    kind,
    namespace: namespace.trim(),
    image: image.trim(),
    context: context.trim() || null,
    cpu: cpu.trim() || null,
    memory: memory.trim() || null,
    secrets: linesOf(secrets),
  };
}
