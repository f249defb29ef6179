import "./styles/tokens.css";
import "./styles/base.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import type { Change } from "./api/generated";
import { lookAtAllWork } from "./api/handEdits";
import { query, subscribe } from "./api/host";
import { applyChanges } from "./api/live";
import { cache } from "./api/read";
import { App } from "./app/App";
import { follow } from "./app/intents";
import { go, route } from "./app/route";
import { followTheme } from "./features/settings/theme";
import { followZone } from "./features/settings/zone";
import { ProblemNote } from "./kit/ProblemNote";
import { keepFocus } from "./lib/focus";

followTheme();
keepFocus();
// The webview's own menu offers Reload and Back. It is kept only where there is text to copy or paste.
window.addEventListener("contextmenu", (event) => {
  const onText = event.target instanceof Element && event.target.matches("input, textarea");
  if (!onText && getSelection()?.isCollapsed) event.preventDefault();
});
window.addEventListener("focus", lookAtAllWork);

const root = createRoot(document.getElementById("root") as HTMLElement);

/** Someone who comes back first sees what needs them, unless they asked for another place. */
async function greet(): Promise<void> {
  const start = route.get();
  const inbox = await query("GetInbox", {}).catch(() => []);
  if (inbox.length > 0 && route.get() === start) go({ view: "inbox" });
}

function onChanges(changes: Change[]): void {
  applyChanges(changes);
  // It comes when the window loads, and when an engine comes back.
  if (changes.some(({ kind }) => kind === "everything")) lookAtAllWork();
}

// Subscribing comes before rendering, so that no change can fall between a read and the subscription.
Promise.all([subscribe(onChanges, follow), greet(), followZone()]).then(
  () =>
    root.render(
      <CSPProvider disableStyleElements>
        <QueryClientProvider client={cache}>
          <App />
        </QueryClientProvider>
      </CSPProvider>,
    ),
  (problem) => root.render(<ProblemNote problem={problem} />),
);
