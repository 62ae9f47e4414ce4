import { Badge } from "../../kit/Badge";

export const ScriptedBadge = () => (
  <Badge title="The demo's agent follows a script. No model is called.">Scripted, no model</Badge>
);
