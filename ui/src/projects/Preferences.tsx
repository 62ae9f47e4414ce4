import { SlidersHorizontal } from "lucide-react";
import { useStore } from "../app/store";
import { setTheme, THEMES, theme } from "../app/theme";
import { Button } from "../components/Button";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "../components/Menu";
import { capitalised } from "../components/wording";
import { openHelp } from "../keys/HelpDialog";
import { notifying, setNotifying } from "../notifications/notify";

/** What this window or browser keeps for itself, for all projects. */
export function Preferences() {
  const [chosen, notified] = [useStore(theme), useStore(notifying)];
  return (
    <Menu
      trigger={
        <Button variant="quiet" aria-label="Preferences and help" title="Preferences and help">
          <SlidersHorizontal size={15} />
        </Button>
      }
    >
      <MenuLabel>Theme</MenuLabel>
      {THEMES.map((name) => (
        <MenuItem key={name} checked={name === chosen} onSelect={() => setTheme(name)}>
          {capitalised(name)}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem checked={notified} onSelect={() => setNotifying(!notified)}>
        Notify me when something needs me
      </MenuItem>
      <MenuItem keyHint="?" onSelect={openHelp}>
        Keyboard shortcuts
      </MenuItem>
    </Menu>
  );
}
