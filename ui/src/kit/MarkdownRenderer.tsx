import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { useAction } from "../api/action";
import { openLink } from "../api/host";
import "./markdown.css";

const PLUGINS = [remarkGfm];

/** It has no `href`, so no click, drag or menu can make the webview leave the app. */
function Link({ url, children }: { url: string | undefined; children: ReactNode }): ReactNode {
  const action = useAction();
  if (!url || !/^(https?:\/\/|mailto:)/i.test(url)) return <span title={url}>{children}</span>;
  const open = (): void => action.run(() => openLink(url));
  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: an anchor with an href could navigate the webview. */}
      <span
        role="link"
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

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link url={href}>{children}</Link>,
  img: ({ src, alt }) => <Link url={src}>{alt ? `Image: ${alt}` : "Image"}</Link>,
};

export function MarkdownRenderer({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown selectable">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
