import { Button } from "../kit/Button";
import { Caution } from "../kit/Caution";
import type { FormDraft } from "../state/forms";
import styles from "./Clashes.module.css";

/** Shows both versions of each field that has changed elsewhere since it was edited here. */
export function Clashes<Fields extends object>({ form }: { form: FormDraft<Fields> }) {
  return form.clashes.map(({ field, mine, theirs }) => (
    <Caution
      key={String(field)}
      offers={
        <>
          <Button size="small" onClick={() => form.keepMine(field)}>
            Keep mine
          </Button>
          <Button size="small" onClick={() => form.takeTheirs(field)}>
            Take the saved one
          </Button>
        </>
      }
    >
      <p>
        <b>{inWords(String(field))}</b> changed elsewhere after you began to edit. Choose one before you save.
      </p>
      <dl className={styles.versions}>
        <dt>Saved</dt>
        <dd>{asText(theirs)}</dd>
        <dt>Mine</dt>
        <dd>{asText(mine)}</dd>
      </dl>
    </Caution>
  ));
}

/** "blockedBy" becomes "Blocked by". */
const inWords = (field: string) =>
  field
    .replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/^./, (first) => first.toUpperCase());

function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join("\n");
  if (typeof value === "object" && value !== null) return Object.values(value).map(asText).join(": ");
  return String(value ?? "");
}
