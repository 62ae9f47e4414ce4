import { useQuery } from "@tanstack/react-query";
import { useEffect, useLayoutEffect } from "react";
import { link } from "../api/events";
import { boardQuery, useAttention, useProjects } from "../api/queries";
import type { Project } from "../api/types";
import { BoardPage } from "../board/BoardPage";
import { countNeeds } from "../board/NeedsYou";
import { Button } from "../components/Button";
import { CurrentDialog } from "../components/dialogs";
import { withCode } from "../components/ProblemText";
import { Spinner } from "../components/Spinner";
import { Empty, Failed, Loading, Unavailable } from "../components/States";
import { Toasts } from "../components/Toasts";
import { openHelp } from "../keys/HelpDialog";
import { useHotkeys } from "../keys/useHotkeys";
import { useNotices } from "../notifications/useNotices";
import { Palette } from "../palette/Palette";
import { Welcome } from "../projects/Welcome";
import { SettingsPage } from "../settings/SettingsPage";
import { TaskPage } from "../task/TaskPage";
import { DeskPage } from "../team/DeskPage";
import { TeamPage } from "../team/TeamPage";
import { RunPage } from "../workflows/RunPage";
import { RunsPage } from "../workflows/RunsPage";
import styles from "./App.module.css";
import { CrashScreen } from "./CrashScreen";
import { recall, remember } from "./remembered";
import { href, navigate, type Route, useRoute } from "./route";
import { useStore } from "./store";
import { followTheme } from "./theme";

export function App() {
  useLayoutEffect(followTheme, []);
  const { everConnected, problem } = useStore(link);
  useHotkeys({ "?": openHelp });

  // Reading only after the stream has opened means that no change can fall between the two.
  if (!everConnected)
    return problem ? <Failed error={problem} /> : <Loading>Connecting to the engine…</Loading>;
  return (
    <div className={styles.app}>
      {problem && (
        <p className={styles.offline} role="status">
          <Spinner />
          <b>Connection lost. Reconnecting…</b>
          <span>{withCode(problem.hint)}</span>
        </p>
      )}
      <CrashScreen>
        <Page />
        <OnEveryPage />
        <CurrentDialog />
      </CrashScreen>
      <Toasts />
    </div>
  );
}

function OnEveryPage() {
  const route = useRoute();
  const project = useProjects().data?.find(({ id }) => route.page !== "home" && id === route.project);
  const waiting = countNeeds(useAttention().data);
  const title = `${waiting > 0 ? `(${waiting}) ` : ""}${project ? `${project.name} · ` : ""}Muster`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  useNotices();
  return <Palette project={project} />;
}

function Page() {
  const route = useRoute();
  const projects = useProjects();
  // A board's tasks take longest to read, so they don't wait for the projects.
  useQuery({ ...boardQuery(route.page === "board" ? route.project : undefined), notifyOnChangeProps: [] });
  if (!projects.data) return <Unavailable query={projects} />;
  if (route.page === "home") return <Home projects={projects.data} />;

  const project = projects.data.find(({ id }) => id === route.project);
  if (project) return <ProjectPage key={project.id} project={project} route={route} />;
  return (
    <Empty
      title="There is no such project"
      action={<Button onClick={() => navigate(href.home)}>Go to the start</Button>}
    >
      The address may be from another data folder.
    </Empty>
  );
}

function Home({ projects }: { projects: Project[] }) {
  const last = projects.find(({ id }) => String(id) === recall("project")) ?? projects[0];
  useEffect(() => {
    if (last) location.replace(href.board(last.id));
  }, [last]);
  return last ? null : <Welcome />;
}

function ProjectPage({ project, route }: { project: Project; route: Route }) {
  useEffect(() => remember("project", String(project.id)), [project.id]);

  if (route.page === "task") return <TaskPage key={route.id} project={project} route={route} />;
  if (route.page === "desk") return <DeskPage key={route.member} project={project} name={route.member} />;
  if (route.page === "run") return <RunPage key={route.id} project={project} route={route} />;
  if (route.page === "runs") return <RunsPage project={project} />;
  if (route.page === "settings") return <SettingsPage project={project} />;
  return route.page === "team" ? <TeamPage project={project} /> : <BoardPage project={project} />;
}
