import { isTauri } from "@tauri-apps/api/core";
import { open } from "@tauri-apps/plugin-dialog";
import { FolderOpen } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { ProjectId } from "../api/types";
import { Button } from "../components/Button";
import { Input } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { showProblem } from "../components/toast";
import { isComposing } from "../keys/chord";
import styles from "./OpenRepository.module.css";
import { useOpenRepository } from "./opening";

/** A browser can't name a folder on the engine's machine, so there the path is always typed. */
export function OpenRepository({ moved }: { moved?: ProjectId }) {
  const [path, setPath] = useState("");
  const adding = useOpenRepository(moved);
  const add = () => path.trim() && adding.mutate(path.trim());

  async function pickFolder() {
    const folder = await open({ directory: true, title: "Open a git repository" }).catch(showProblem);
    if (!folder) return;
    setPath(folder);
    adding.mutate(folder);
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
