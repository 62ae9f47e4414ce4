import { invoke, isTauri } from "@tauri-apps/api/core";
import { recall, remember } from "../app/remembered";
import { navigate } from "../app/route";
import { createStore } from "../app/store";
import { showNotice, showProblem } from "../components/toast";

const browserAllows = () => "Notification" in window && Notification.permission === "granted";

/** The window notifies until it is told not to. A browser waits to be told to. */
export const notifying = createStore(
  isTauri() ? recall("notifications") !== "off" : recall("notifications") === "on" && browserAllows(),
);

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
  remember("notifications", on ? "on" : "off");
  notifying.set(on);
  showNotice(
    on ? "You will be notified when something needs you and Muster is not in front" : "Notifications are off",
  );
}

/** A click on it leads to `href`. */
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
