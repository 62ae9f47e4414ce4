import { ChevronDown, Keyboard } from "lucide-react";
import type { ReactNode } from "react";
import { ScriptedBadge } from "../agents/ScriptedBadge";
import { useProjects } from "../api/queries";
import type { Project } from "../api/types";
import { href, navigate, type ProjectTab } from "../app/route";
import { Bar } from "../components/Bar";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog } from "../components/dialogs";
import { Menu, MenuItem, MenuSeparator } from "../components/Menu";
import { openHelp } from "../keys/HelpDialog";
import { useHotkeys } from "../keys/useHotkeys";
import { Today } from "../usage/Today";
import { OpenRepository } from "./OpenRepository";
import { useOpenDemo } from "./opening";
import styles from "./ProjectBar.module.css";
import { RemoteStatus } from "./RemoteStatus";

type Props = { project: Project; page: ProjectTab; children?: ReactNode };

export function ProjectBar({ project, page, children }: Props) {
  useHotkeys({
    b: () => navigate(href.board(project.id)),
    t: () => navigate(href.team(project.id)),
    ",": () => navigate(href.settings(project.id)),
  });
  return (
    <Bar
      start={
        <>
          <ProjectSwitcher current={project} />
          {project.demo && <ScriptedBadge />}
        </>
      }
      tabs={[
        { label: "Board", href: href.board(project.id), current: page === "board" },
        { label: "Runs", href: href.runs(project.id), current: page === "runs" },
        { label: "Team", href: href.team(project.id), current: page === "team" },
        { label: "Settings", href: href.settings(project.id), current: page === "settings" },
      ]}
      end={
        <>
          <Today project={project.id} />
          <RemoteStatus project={project.id} />
          <Button
            variant="quiet"
            aria-label="Keyboard shortcuts"
            title="Keyboard shortcuts  ?"
            onClick={openHelp}
          >
            <Keyboard size={15} />
          </Button>
          {children}
        </>
      }
    />
  );
}

function ProjectSwitcher({ current }: { current: Project }) {
  const projects = useProjects().data ?? [];
  const demo = useOpenDemo();
  return (
    <Menu
      align="start"
      trigger={
        <Button variant="quiet" className={styles.switcher} title="Switch project" busy={demo.isPending}>
          <b>{current.name}</b>
          <span>{current.target}</span>
          <ChevronDown size={13} />
        </Button>
      }
    >
      {projects.map(({ id, name, path, demo }) => (
        <MenuItem key={id} checked={id === current.id} onSelect={() => navigate(href.board(id))}>
          {name} <Dim>{demo ? "scripted, no model" : path}</Dim>
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem onSelect={() => openDialog(<AddProjectDialog />)}>Add project…</MenuItem>
      {!projects.some((project) => project.demo) && (
        <MenuItem onSelect={demo.mutate}>
          Try the demo <Dim>scripted, no model</Dim>
        </MenuItem>
      )}
    </Menu>
  );
}

function AddProjectDialog() {
  return (
    <Dialog title="Add project" onClose={closeDialog}>
      <Dim>
        Any git repository with a commit. Tasks work in their own worktrees, apart from your checkout.
      </Dim>
      <OpenRepository />
    </Dialog>
  );
}
