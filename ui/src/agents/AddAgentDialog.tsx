import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import { Dialog } from "../components/Dialog";
import { closeDialog, useCloseIfOpen } from "../components/dialogs";
import { Checkbox, Field, Input, TextArea } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { splitCommand } from "./command";
import { UNCONFINED } from "./sandbox";

export function AddAgentDialog() {
  const [name, setName] = useState("");
  const [command, setCommand] = useState("");
  const [noSandbox, setNoSandbox] = useState(false);
  const [folders, setFolders] = useState("");
  const writable = noSandbox
    ? []
    : folders
        .split("\n")
        .map((folder) => folder.trim())
        .filter(Boolean);
  const closeIfOpen = useCloseIfOpen();
  const adding = useMutation({
    mutationFn: api.addAgent,
    onSuccess: closeIfOpen,
    meta: { showsError: true },
  });
  return (
    <Dialog
      title="Add agent"
      onClose={closeDialog}
      onSubmit={() =>
        adding.mutate({ name: name.trim(), command: splitCommand(command), noSandbox, writable })
      }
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
        note="Any program that speaks the Agent Client Protocol. No shell reads it. Quote an argument that has spaces."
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
      <Field label="Writable folders" note="Where it keeps its own state. Absolute paths, one a line.">
        {(id) => (
          <TextArea
            id={id}
            disabled={noSandbox}
            spellCheck={false}
            value={folders}
            onChange={(event) => setFolders(event.target.value)}
          />
        )}
      </Field>
      <Checkbox checked={noSandbox} onChange={(event) => setNoSandbox(event.target.checked)}>
        No sandbox: it {UNCONFINED}
      </Checkbox>
      <ProblemNote error={adding.error} />
    </Dialog>
  );
}
