import { Component, type ReactNode } from "react";
import { Failed } from "../kit/States";

/** Shows an error thrown while rendering. Without this, the whole window would go blank. */
export class CrashScreen extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state = { error: undefined };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    const problem = { code: "crashed", message: "This page could not be drawn", hint: String(error) };
    return <Failed error={problem} onRetry={() => location.assign("/")} />;
  }
}
