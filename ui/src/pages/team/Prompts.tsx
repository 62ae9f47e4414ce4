import { useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { ProjectId, PromptFile } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { Copyable } from "../../kit/Copyable";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Roster, RosterEntry } from "../../kit/Roster";
import { Unavailable } from "../../kit/States";
import { copyText } from "../../lib/clipboard";
import { capitalised } from "../../lib/format";
import { closeDialog, openDialog } from "../../state/dialogs";
import styles from "./TeamPage.module.css";

/** The files are not watched, so they are read again whenever this opens or the window gets the focus. */
export function Prompts({ project }: { project: ProjectId }) {
  const prompts = useQuery({
    queryKey: keys.prompts(project),
    queryFn: () => api.prompts(project),
    staleTime: 0,
  });
  if (!prompts.data) return <Unavailable query={prompts} />;
  return (
    <Roster title="Prompts" actions={<Dim>A file at the path shown overrides the built-in one.</Dim>}>
      {prompts.data.map((prompt) => (
        <RosterEntry
          key={prompt.name}
          end={
            <>
              <Copyable text={prompt.path} what="the path" />
              <Button
                variant="quiet"
                size="small"
                onClick={() => openDialog(<PromptDialog prompt={prompt} />)}
              >
                Read
              </Button>
            </>
          }
        >
          <b>{capitalised(prompt.name)}</b>
          <Badge tone={prompt.overridden ? "accent" : "neutral"}>
            {prompt.overridden ? "This project's" : "Built in"}
          </Badge>
        </RosterEntry>
      ))}
    </Roster>
  );
}

function PromptDialog({ prompt: { name, text, path, overridden } }: { prompt: PromptFile }) {
  return (
    <Dialog
      title={`The ${name}'s prompt`}
      wide
      onClose={closeDialog}
      footer={<Button onClick={() => copyText(text, "the prompt")}>Copy the text</Button>}
    >
      <Dim>
        {overridden ? "This is " : "To change it, save your version as "}
        <code>{path}</code> in your checkout. Muster fills in what is in double braces.
      </Dim>
      <pre className={styles.prompt}>{text}</pre>
    </Dialog>
  );
}
