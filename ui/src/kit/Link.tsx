import type { ReactNode } from "react";
import { useAction } from "../api/action";
import { openLink } from "../api/host";

type Props = { url: string | null | undefined; children: ReactNode };

/** An untrusted address. It has no `href`, so no click, drag or menu can make the webview leave the app. */
export function Link({ url, children }: Props): ReactNode {
  const action = useAction();
  if (!url || !/^(https?:\/\/|mailto:)/i.test(url)) return <span title={url ?? undefined}>{children}</span>;
  const open = (): void => action.run(() => openLink(url));
  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: an anchor with an href could navigate the webview. */}
      <span
        role="link"
        className="link"
        tabIndex={0}
        title={url}
        onClick={open}
        onKeyDown={(event) => event.key === "Enter" && open()}
      >
        {children}
      </span>
      {action.problem && <span data-tone="danger"> (could not open {url})</span>}
    </>
  );
}
