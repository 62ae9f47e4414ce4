import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { Field, Input } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { splitCommand } from "./command";

export function AddAgentDialog() {
  const [name, setName] = useState("");
  const [command, setCommand] = useState("");
  const adding = useMutation({
    mutationFn: api.addAgent,
    onSuccess: closeDialog,
    meta: { showsError: true },
  });
  return (
    <Dialog
      title="Add agent"
      onClose={closeDialog}
      onSubmit={() => adding.mutate({ name: name.trim(), command: splitCommand(command) })}
      footer={
        <SubmitButtons busy={adding.isPending} disabled={!name.trim() || !command.trim()}>
          Add agent
        </SubmitButtons>
      }
    >
      <Field label="Name">
        {(id) => <Input id={id} value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
      <Field
        label="Command"
        note="Any program that speaks the Agent Client Protocol. It runs as you, with no shell. Quote an argument that has spaces."
      >
        {(id) => (
          <Input
            id={id}
            placeholder="opencode acp"
            value={command}
            onChange={(event) => setCommand(event.target.value)}
          />
        )}
      </Field>
      <ProblemNote error={adding.error} />
    </Dialog>
  );
}
