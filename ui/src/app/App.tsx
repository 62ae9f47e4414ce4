import { useLayoutEffect } from "react";
import { useStore } from "zustand";
import { streamStatus } from "../api/events";
import { openHelp } from "../features/help/HelpDialog";
import { withCode } from "../kit/ProblemText";
import { Spinner } from "../kit/Spinner";
import { Failed, Loading } from "../kit/States";
import { Toasts } from "../kit/Toasts";
import { useHotkeys } from "../lib/useHotkeys";
import { followTheme } from "../state/theme";
import styles from "./App.module.css";
import { CrashScreen } from "./CrashScreen";
import { Pages } from "./pages";

export function App() {
  useLayoutEffect(followTheme, []);
  const { connections, problem } = useStore(streamStatus);
  useHotkeys({ "?": openHelp });

  // Nothing is read until the event stream is open, so that no change is missed between a read and the stream.
  if (connections === 0)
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
        <Pages />
      </CrashScreen>
      <Toasts />
    </div>
  );
}
