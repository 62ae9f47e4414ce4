import { type ComponentType, type ReactNode, useEffect } from "react";
import { createStore, useStore } from "zustand";

type Source<Props> = {
  read: () => Promise<ComponentType<Props>>;
  whileLoading?: ReactNode;
  ifFailed: (props: Props) => ReactNode;
};

/**
 * A component whose code is read when it is first drawn, or earlier with `load`. `React.lazy` would be slower,
 * because Suspense keeps a fallback on screen for 300 ms.
 */
export function onDemand<Props extends object>({ read, whileLoading, ifFailed }: Source<Props>) {
  const code = createStore<{ Loaded?: ComponentType<Props>; hasFailed?: boolean }>(() => ({}));

  async function load() {
    if (code.getState().Loaded) return;
    try {
      code.setState({ Loaded: await read() });
    } catch {
      code.setState({ hasFailed: true });
    }
  }

  function OnDemand(props: Props) {
    const { Loaded, hasFailed } = useStore(code);
    useEffect(() => void load(), []);
    if (Loaded) return <Loaded {...props} />;
    return hasFailed ? ifFailed(props) : whileLoading;
  }

  return Object.assign(OnDemand, { load });
}
