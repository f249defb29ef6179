import "./styles/tokens.css";
import "./styles/base.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { followChanges } from "./api/live";
import { cache } from "./api/read";
import { App } from "./app/App";
import { followTheme } from "./features/settings/theme";
import { ProblemNote } from "./kit/ProblemNote";

followTheme();
const root = createRoot(document.getElementById("root") as HTMLElement);

// Subscribing comes first, so that no change can fall between a read and the subscription.
followChanges().then(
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
