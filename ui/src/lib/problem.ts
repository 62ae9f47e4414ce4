/** Something that went wrong. `hint` says what to do next. */
export type Problem = { code: string; message: string; hint: string };

/** A refusal by the engine, or a failure to reach it. */
export class ApiError extends Error implements Problem {
  readonly code: string;
  readonly hint: string;

  constructor({ code, message, hint }: Problem) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** Anything that was thrown, in a form that can be shown. */
export function toProblem(error: unknown): Problem {
  if (isProblem(error)) return { code: error.code, message: error.message, hint: error.hint };
  const message = error instanceof Error ? error.message : String(error);
  return { code: "unexpected", message, hint: "Try again, or reload the page." };
}

function isProblem(value: unknown): value is Problem {
  return (
    typeof value === "object" && value !== null && "code" in value && "message" in value && "hint" in value
  );
}
