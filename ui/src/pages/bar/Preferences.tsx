import { SlidersHorizontal } from "lucide-react";
import { openHelp } from "../../features/help/HelpDialog";
import { setNotifying, useIsNotifying } from "../../features/notifications/notify";
import { Button } from "../../kit/Button";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "../../kit/Menu";
import { capitalised } from "../../lib/format";
import { setTheme, THEMES, useTheme } from "../../state/theme";

/** The menu of preferences, which belong to this window or browser and apply to all projects. */
export function Preferences() {
  const chosen = useTheme();
  const notified = useIsNotifying();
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
