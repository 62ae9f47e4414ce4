import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { openAddProject } from "../../actions/AddProjectDialog";
import { PaletteButton } from "../../actions/palette/Palette";
import { useAttention, useProjects } from "../../api/queries";
import type { Project } from "../../api/types";
import { RemoteStatus } from "../../features/merging/RemoteStatus";
import { Today } from "../../features/usage/Today";
import { Badge } from "../../kit/Badge";
import { Bar } from "../../kit/Bar";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Menu, MenuItem, MenuSeparator } from "../../kit/Menu";
import { useHotkeys } from "../../lib/useHotkeys";
import { href, navigate } from "../../state/route";
import { ScriptedBadge } from "../../widgets/agents/ScriptedBadge";
import { countNeeds } from "../../widgets/needs";
import { useOpenDemo } from "../../widgets/projects/opening";
import { Preferences } from "./Preferences";
import styles from "./ProjectBar.module.css";

type Props = { project: Project; page: "board" | "runs" | "team" | "settings"; children?: ReactNode };

export function ProjectBar({ project, page, children }: Props) {
  const waiting = countNeeds(useAttention().data);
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
          {page !== "board" && waiting > 0 && (
            <a href={href.needs(project.id)}>
              <Badge tone="waiting">Needs you · {waiting}</Badge>
            </a>
          )}
          <PaletteButton />
          <Preferences />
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
      <MenuItem onSelect={openAddProject}>Add project…</MenuItem>
      {!projects.some((project) => project.demo) && (
        <MenuItem onSelect={demo.mutate}>
          Try the demo <Dim>scripted, no model</Dim>
        </MenuItem>
      )}
    </Menu>
  );
}
