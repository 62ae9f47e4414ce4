import { type ReactNode, useLayoutEffect } from "react";
import type { Diff, DiffQuery, TaskDetail } from "../api/types";
import { Button } from "../components/Button";
import { ProblemNote } from "../components/ProblemText";
import { Empty, Failed, Loading } from "../components/States";
import styles from "./Changes.module.css";
import { ActionBar } from "./frame/ActionBar";
import { FileTree } from "./frame/FileTree";
import { Notices } from "./frame/Notices";
import { SearchBar } from "./frame/SearchBar";
import { Toolbar } from "./frame/Toolbar";
import { currentRound, type Round } from "./model/decisions";
import { DiffList } from "./rows/DiffList";
import { useCurrentDiffWhenWanted } from "./state/currentDiff";
import { useKept } from "./state/kept";
import { useDiffs } from "./state/useDiffs";
import { ReviewContext, type Source, useReview, useReviewState } from "./state/useReview";
import { useReviewKeys } from "./state/useReviewKeys";
import { useSoughtFinding } from "./state/useSoughtFinding";

type Props = {
  task: TaskDetail;
  /** Told of each diff that is put on screen, for a verdict to be on. One of an earlier revision is none. */
  onShown: (diff: Diff | undefined) => void;
};

/** A task's diff, and all that the person does to it before a verdict. */
export function Changes({ task, onShown }: Props) {
  const [scope, setScope] = useKept<DiffQuery>(task, "scope", {});
  useCurrentDiffWhenWanted(scope, setScope);
  const { whole, since, chosen, decide } = useDiffs(task, scope);
  const [keptRound, keepRound] = useKept<Round | undefined>(task, "round", undefined);
  const round = whole.data && currentRound(whole.data, keptRound);
  if (round && round !== keptRound) keepRound(round);

  if (!whole.data || !round) {
    return whole.error ? (
      <Failed error={whole.error} onRetry={whole.refetch} />
    ) : (
      <Loading>Reading the changes…</Loading>
    );
  }
  if (!chosen.data) {
    return chosen.error ? (
      <Failed error={chosen.error} onRetry={() => setScope({})} />
    ) : (
      <Loading>Comparing…</Loading>
    );
  }
  const source = { task, scope, setScope, newest: chosen.data, whole: whole.data, since, round, decide };
  return (
    <ReviewView key={JSON.stringify(scope)} source={source} onShown={onShown}>
      <ProblemNote error={chosen.error}>
        <Button size="small" onClick={() => chosen.refetch()}>
          Read the diff again
        </Button>
      </ProblemNote>
    </ReviewView>
  );
}

/** `children` is the problem, if there is one, that keeps the diff from being up to date. */
function ReviewView({
  source,
  onShown,
  children,
}: { source: Source; children: ReactNode } & Pick<Props, "onShown">) {
  const review = useReviewState(source);
  const { diff, scope, files, layout, search, tree } = review;
  useReviewKeys(review);
  useSoughtFinding(review);
  // Before the paint, so that a verdict's key is never pressed on an older diff than the one on screen.
  useLayoutEffect(() => {
    onShown(scope.to === undefined ? diff : undefined);
  }, [diff, scope, onShown]);

  return (
    <ReviewContext value={review}>
      <div className={styles.changes}>
        {tree.on && diff.files.length > 0 && <FileTree />}
        <div className={styles.diff}>
          <Toolbar />
          {search.query !== null && <SearchBar />}
          <Notices>{children}</Notices>
          {files.length === 0 && <NoFiles />}
          {layout.rows.length > 0 && <DiffList />}
          <ActionBar />
        </div>
      </div>
    </ReviewContext>
  );
}

function NoFiles() {
  const { task, diff, scope, setScope, filter } = useReview();
  if (diff.files.length > 0) {
    const clear = <Button onClick={() => filter.set("")}>Clear the filter</Button>;
    return <Empty title="No file matches the filter" action={clear} />;
  }
  if (Object.keys(scope).length > 0) {
    const title = scope.sinceReview ? "Nothing has changed since your last review" : "There is no difference";
    return <Empty title={title} action={<Button onClick={() => setScope({})}>Show all changes</Button>} />;
  }
  if (!task.worktree) return <Empty title="No changes" />;
  return (
    <Empty title="No changes yet">What is edited in the worktree shows here as soon as it is saved.</Empty>
  );
}
