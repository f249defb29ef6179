import { type ReactNode, useState } from "react";
import type { ChangedFile, FileContent } from "../../../api/generated";
import { useRead } from "../../../api/read";
import { ProblemNote } from "../../../kit/ProblemNote";
import { bytes } from "../../../lib/format";
import { useView } from "./view";

export const IMAGES_PX = 160;

export function isDrawing({ path }: ChangedFile): boolean {
  return path.toLowerCase().endsWith(".svg");
}

/** An `img` runs no script and loads nothing, so a drawing's text is as safe in it as a picture. */
function sourceOf(content: FileContent | undefined, file: ChangedFile): string | undefined {
  if (content?.kind === "image") return `data:${content.media_type};base64,${content.base64}`;
  if (content?.kind !== "text" || !isDrawing(file)) return undefined;
  return `data:image/svg+xml,${encodeURIComponent(content.text)}`;
}

function sizeOf(content: FileContent | undefined): string | undefined {
  return content && "bytes" in content ? bytes(content.bytes) : undefined;
}

/** Shows an image before and after. Of any other binary file it gives the sizes. */
export function Images({ file }: { file: ChangedFile }): ReactNode {
  const { comparison } = useView();
  const old = useRead(
    "GetFile",
    { comparison, path: file.old_path ?? file.path, side: "old" },
    { off: file.status === "added", brief: true, keep: true },
  );
  const now = useRead(
    "GetFile",
    { comparison, path: file.path, side: "new" },
    { off: file.status === "deleted", brief: true, keep: true },
  );
  if (old.error || now.error) return <ProblemNote problem={old.error ?? now.error} />;
  if (old.isLoading || now.isLoading) return <div style={{ height: IMAGES_PX }} aria-busy />;

  const sides = [
    { name: "Before", kind: "removed", content: old.data },
    { name: "After", kind: "added", content: now.data },
  ].filter(({ content }) => content && content.kind !== "missing");
  if (!sides.some(({ content }) => sourceOf(content, file))) {
    const sizes = sides.flatMap(({ content }) => sizeOf(content) ?? []).join(" → ");
    const what = sides.some(({ content }) => content?.kind === "too_large") ? "large" : "binary";
    return (
      <p className="diff-note">
        A {what} file, which is not shown. {sizes}
      </p>
    );
  }
  return (
    <div className="diff-images">
      {sides.map(({ name, kind, content }) => (
        <figure key={name} data-kind={kind}>
          <Picture name={name} path={file.path} source={sourceOf(content, file)} size={sizeOf(content)} />
        </figure>
      ))}
    </div>
  );
}

type PictureProps = { name: string; path: string; source: string | undefined; size: string | undefined };

function Picture({ name, path, source, size }: PictureProps): ReactNode {
  const [pixels, setPixels] = useState<string>();
  const [broken, setBroken] = useState<string>();
  const isShown = source !== undefined && source !== broken;
  return (
    <>
      <figcaption>
        <b>{name}</b>{" "}
        <span className="faint figure">{[isShown && pixels, size].filter(Boolean).join(" · ")}</span>
      </figcaption>
      {isShown ? (
        <img
          src={source}
          alt={`${path}, ${name.toLowerCase()}`}
          onLoad={({ currentTarget: image }) => setPixels(`${image.naturalWidth} × ${image.naturalHeight}`)}
          onError={() => setBroken(source)}
        />
      ) : (
        <p className="faint">It cannot be shown as an image.</p>
      )}
    </>
  );
}
