import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/kit";
import { QueryClientProvider } from "@tanstack/react-query";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { lookAtAllWork } from "./api/handEdits";
import { cache } from "./api/read";
import { App } from "./app/App";
import { followShortcuts } from "./app/menuKeys";
import { start } from "./app/start";
import { followTheme } from "./features/settings/theme";
import { ProblemNote } from "./kit/ProblemNote";
import { keepFocus } from "./lib/focus";

followTheme();
keepFocus();
// The webview's own menu offers Reload and Back. It is kept only where there is text to copy or paste.
window.addEventListener("contextmenu", (event) => {
  const onText = event.target instanceof Element && event.target.matches("input, textarea");
  if (!onText && getSelection()?.isCollapsed) event.preventDefault();
});

const root = createRoot(document.getElementById("root") as HTMLElement);

function afterPaint(work: () => void): void {
  requestAnimationFrame(() => setTimeout(work));
}

start().then(
  () => {
    flushSync(() =>
      root.render(
        <QueryClientProvider client={cache}>
          <App />
        </QueryClientProvider>,
      ),
    );
    afterPaint(() => {
      followShortcuts();
      lookAtAllWork();
      window.addEventListener("focus", lookAtAllWork);
    });
  },
  (problem) => root.render(<ProblemNote problem={problem} />),
);
