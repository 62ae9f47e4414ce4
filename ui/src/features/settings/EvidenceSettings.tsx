import type { Config, Settings } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { Checkbox, FieldRow } from "../../kit/Field";
import type { Editing } from "./form";
import { Section } from "./Section";
import { Text } from "./sections";
import { suggestedEdits } from "./suggestedEdits";

/** Without a command that runs tests, there is no evidence to set up. */
export const canHaveEvidence = (config: Config | null | undefined) =>
  Boolean(config && (Object.keys(config.checks).length > 0 || config.evidence.command));

export function EvidenceSettings({ settings, ...editing }: Editing & { settings: Settings }) {
  const { form, edit } = editing;
  const { config, suggestedEvidence } = settings;
  if (!config || !canHaveEvidence(config)) return null;
  const suggested = suggestedEvidence ? suggestedEdits(form, config, suggestedEvidence) : {};
  return (
    <Section
      title="Evidence"
      about="Once the checks pass, Muster takes out each hunk in turn, to see whether a test notices."
    >
      <Checkbox
        checked={form.evidenceEnabled}
        onChange={(event) => edit({ evidenceEnabled: event.target.checked })}
      >
        Gather evidence for each hunk
      </Checkbox>
      <Checkbox
        checked={form.evidenceRequired}
        onChange={(event) => edit({ evidenceRequired: event.target.checked })}
      >
        Refuse a merge with an unpinned or unknown hunk, an unpinned function or a weakened test
      </Checkbox>
      <FieldRow>
        <Text
          {...editing}
          field="evidenceCommand"
          label="Test command"
          note="If empty, the check named test."
          lines={1}
        />
        <Text
          {...editing}
          field="testFiles"
          label="Test files"
          note="Globs, where names don't tell. One a line."
          lines={1}
        />
      </FieldRow>
      <FieldRow>
        <Text {...editing} field="junitReport" label="JUnit report" note="A file, or a folder of them." />
        <Text {...editing} field="coverageReport" label="Coverage report" note="LCOV, Cobertura or Go's." />
        <Text
          {...editing}
          field="evidenceSeconds"
          label="Time for evidence"
          note="In seconds, for a revision."
        />
      </FieldRow>
      {Object.keys(suggested).length > 0 && (
        <ButtonRow>
          <Button size="small" onClick={() => edit(suggested)}>
            Use the suggested settings
          </Button>
          <Dim>
            {suggested.checks
              ? "Fills in the reports, and has the test check write them."
              : "Fills in the reports, which name failing tests."}
          </Dim>
        </ButtonRow>
      )}
    </Section>
  );
}
