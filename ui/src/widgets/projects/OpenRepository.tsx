import { isTauri } from "@tauri-apps/api/core";
import { open } from "@tauri-apps/plugin-dialog";
import { FolderOpen } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Input } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { isComposing } from "../../lib/chord";
import { showProblem } from "../../lib/toast";
import { useTyped } from "../../state/typed";
import styles from "./OpenRepository.module.css";
import { useOpenRepository } from "./opening";

/** A browser can't name a folder on the engine's machine, so there the path is always typed. */
export function OpenRepository({ moved }: { moved?: ProjectId }) {
  const [path, setPath] = useTyped(`form.repository.${moved ?? "new"}`);
  const adding = useOpenRepository(moved);
  // A refusal is shown below, and keeps the path.
  const addFolder = (folder: string) =>
    adding.mutateAsync(folder).then(
      () => setPath(""),
      () => {},
    );
  const add = () => path.trim() && !adding.isPending && addFolder(path.trim());

  async function pickFolder() {
    const folder = await open({ directory: true, title: "Open a git repository" }).catch(showProblem);
    if (!folder) return;
    setPath(folder);
    await addFolder(folder);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !isComposing(event.nativeEvent)) add();
  }

  return (
    <div className={styles.opener}>
      <div className={styles.row}>
        <Input
          aria-label="Repository path"
          placeholder="/path/to/a/git/repository"
          value={path}
          autoFocus
          onChange={(event) => setPath(event.target.value)}
          onKeyDown={onKeyDown}
        />
        {isTauri() && (
          <Button variant={path.trim() ? "plain" : "primary"} onClick={pickFolder}>
            <FolderOpen size={14} />
            Choose a folder…
          </Button>
        )}
        {(path.trim() || !isTauri()) && (
          <Button variant="primary" disabled={!path.trim()} busy={adding.isPending} onClick={add}>
            Open
          </Button>
        )}
      </div>
      <ProblemNote error={adding.error} />
    </div>
  );
}
