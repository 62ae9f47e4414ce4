import { invoke, isTauri } from "@tauri-apps/api/core";
import { useStore } from "zustand";
import { showNotice, showProblem } from "../../lib/toast";
import { type Preferences, preferences } from "../../state/preferences";
import { navigate } from "../../state/route";

const browserAllows = () => "Notification" in window && Notification.permission === "granted";

/** The window notifies unless that is turned off. A browser notifies only once it is turned on. */
function notifiesWith({ notifications }: Preferences) {
  return isTauri() ? notifications !== "off" : notifications === "on" && browserAllows();
}

export const isNotifying = () => notifiesWith(preferences.getState());
export const useIsNotifying = () => useStore(preferences, notifiesWith);

export async function setNotifying(on: boolean) {
  if (on && !isTauri()) {
    if ("Notification" in window) await Notification.requestPermission();
    if (!browserAllows()) {
      return showProblem({
        code: "notifications_blocked",
        message: "This browser doesn't let Muster show notifications.",
        hint: "Allow them in the browser's settings for this site, and turn them on again.",
      });
    }
  }
  preferences.setState({ notifications: on ? "on" : "off" });
  showNotice(
    on ? "You will be notified when something needs you and Muster is not in front" : "Notifications are off",
  );
}

/** Shows a system notification. Clicking it goes to `href`. */
export function notify(title: string, body: string, href: string) {
  if (isTauri()) return void invoke("notify", { title, body, route: href.slice(1) }).catch(showProblem);
  // With the same tag, two tabs show one notification between them.
  const notification = new Notification(title, { body, tag: `${href} ${title}` });
  notification.onclick = () => {
    window.focus();
    navigate(href);
    notification.close();
  };
}
