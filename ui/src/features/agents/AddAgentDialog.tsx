import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useAgents } from "../../api/queries";
import { Dialog } from "../../kit/Dialog";
import { Checkbox, Field, Input, TextArea } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { closeDialog, useCloseIfOpen } from "../../state/dialogs";
import { useForm } from "../../state/forms";
import { UNCONFINED } from "../../widgets/agents/sandbox";

const OPENINGS = [
  {
    name: "writable",
    label: "Writable folders",
    note: "Where it keeps its own state. Absolute paths, one a line.",
  },
  { name: "readable", label: "Readable paths", note: "Its settings, and any other files of its own." },
  {
    name: "env",
    label: "Secret variables",
    note: "The names of those that it needs, such as its provider's key.",
  },
] as const;

export function AddAgentDialog() {
  const form = useForm("form.addAgent", {
    name: "",
    command: "",
    noSandbox: false,
    writable: "",
    readable: "",
    env: "",
  });
  const { name, command, noSandbox, ...openings } = form.values;
  const namesake = useAgents().data?.find((agent) => agent.name.toLowerCase() === name.trim().toLowerCase());
  const listed = (name: keyof typeof openings) =>
    noSandbox
      ? []
      : openings[name]
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean);
  const closeIfOpen = useCloseIfOpen();
  const adding = useMutation({
    mutationFn: api.addAgent,
    onSuccess() {
      form.discard();
      closeIfOpen();
    },
    meta: { showsError: true },
  });
  return (
    <Dialog
      title="Add agent"
      onClose={closeDialog}
      onSubmit={() =>
        adding.mutate({
          name: name.trim(),
          commandLine: command,
          noSandbox,
          writable: listed("writable"),
          readable: listed("readable"),
          env: listed("env"),
        })
      }
      footer={
        <SubmitButtons draft={form} busy={adding.isPending} disabled={!name.trim() || !command.trim()}>
          {namesake ? `Replace ${namesake.name}` : "Add agent"}
        </SubmitButtons>
      }
    >
      <Field
        label="Name"
        note={namesake && `An agent has this name already. It runs ${namesake.command.join(" ")}.`}
      >
        {(id) => <Input id={id} value={name} onChange={(event) => form.edit({ name: event.target.value })} />}
      </Field>
      <Field
        label="Command"
        note="Any program that speaks the Agent Client Protocol. No shell reads it. Quote an argument that has spaces."
      >
        {(id) => (
          <Input
            id={id}
            placeholder="opencode acp"
            value={command}
            onChange={(event) => form.edit({ command: event.target.value })}
          />
        )}
      </Field>
      {OPENINGS.map(({ name, label, note }) => (
        <Field key={name} label={label} note={note}>
          {(id) => (
            <TextArea
              id={id}
              rows={1}
              disabled={noSandbox}
              spellCheck={false}
              value={openings[name]}
              onChange={(event) => form.edit({ [name]: event.target.value })}
            />
          )}
        </Field>
      ))}
      <Checkbox checked={noSandbox} onChange={(event) => form.edit({ noSandbox: event.target.checked })}>
        No sandbox: it {UNCONFINED}
      </Checkbox>
      <ProblemNote error={adding.error} />
    </Dialog>
  );
}
