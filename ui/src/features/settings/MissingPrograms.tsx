import type { Settings } from "../../api/types";
import { Caution } from "../../kit/Caution";
import { ProblemText } from "../../kit/ProblemText";

export function MissingPrograms({ settings: { missingPrograms } }: { settings: Settings }) {
  if (!missingPrograms) return null;
  return (
    <Caution>
      <ProblemText problem={{ ...missingPrograms, message: `Not ready: ${missingPrograms.message}` }} />
    </Caution>
  );
}
