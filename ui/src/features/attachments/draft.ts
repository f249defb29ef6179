// The files that will go with a text that is being written.

import { type ClipboardEvent, useMemo, useRef, useState } from "react";
import type { Attachment } from "../../api/generated";
import { attach, pickFiles } from "../../api/host";
import type { Unsaved } from "../../lib/draft";
import { savedText, useStore } from "../../lib/store";
import { useDrop } from "./drop";

export type FileDraft = Unsaved & {
  files: Attachment[];
  /** Why the last one was not attached. */
  problem: unknown;
  /** Some are still being stored, so the text must not go yet. */
  busy: boolean;
  /** Files are being held over the window. */
  awaitsDrop: boolean;
  dismiss: () => void;
  pick: () => void;
  remove: (files: Attachment[]) => void;
  onPaste: (event: ClipboardEvent) => void;
};

function parse(saved: string): Attachment[] {
  return JSON.parse(saved || "[]");
}

/** WebKitGTK leaves images out of a paste event, but lets its handler read them. */
async function clipboardImages(): Promise<File[]> {
  const items = await navigator.clipboard.read();
  const images = items.filter(({ types }) => types.includes("image/png"));
  return Promise.all(images.map(async (item) => new File([await item.getType("image/png")], "image.png")));
}

export function useFileDraft(key: string): FileDraft {
  const store = savedText(`files:${key}`);
  const saved = useStore(store);
  const [problem, setProblem] = useState<unknown>(null);
  const [adding, setAdding] = useState(0);
  /** Counts discards, so that a file that was still being stored does not start the next draft. */
  const discards = useRef(0);

  const edit = (change: (files: Attachment[]) => Attachment[]): void => {
    const files = change(parse(store.get()));
    store.set(files.length > 0 ? JSON.stringify(files) : "");
  };
  const add = async (sources: Promise<(string | File)[]> | (string | File)[]): Promise<void> => {
    const before = discards.current;
    const keep = (file: Attachment): void => {
      if (discards.current === before) edit((files) => [...files, file]);
    };
    setProblem(null);
    setAdding((count) => count + 1);
    for (const source of await Promise.resolve(sources).catch(() => [])) {
      await attach(source).then(keep, setProblem);
    }
    setAdding((count) => count - 1);
  };

  const awaitsDrop = useDrop((paths) => void add(paths));

  return {
    files: useMemo(() => parse(saved), [saved]),
    dirty: saved !== "" || adding > 0,
    clear: () => {
      discards.current += 1;
      store.set("");
      setProblem(null);
    },
    problem,
    busy: adding > 0,
    awaitsDrop,
    dismiss: () => setProblem(null),
    pick: () => void add(pickFiles()),
    remove: (gone) => edit((files) => files.filter(({ path }) => !gone.some((one) => one.path === path))),
    onPaste: (event) => {
      const files = [...event.clipboardData.files];
      if (files.length > 0) {
        event.preventDefault();
        void add(files);
      } else if (!event.clipboardData.getData("text/plain")) void add(clipboardImages());
    },
  };
}
