import { useKnownSettings } from "../../api/queries";
import type { Project } from "../../api/types";
import { Button } from "../../kit/Button";
import { ProblemNote } from "../../kit/ProblemText";
import { openRelocate } from "./RepositorySection";

/** Above each of a project's pages, while its repository is not where it was. */
export function RepositoryMissing({ project }: { project: Project }) {
  const problem = useKnownSettings(project.id)?.problem;
  if (problem?.code !== "not_a_repository") return null;
  const hint =
    "The board is kept, and the settings are in the repository. No task can go on until it is found.";
  return (
    <ProblemNote error={{ ...problem, message: `The repository is no longer at ${project.path}`, hint }}>
      <Button size="small" onClick={() => openRelocate(project)}>
        Say where it is…
      </Button>
    </ProblemNote>
  );
}
