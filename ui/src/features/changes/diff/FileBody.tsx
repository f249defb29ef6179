import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import type { ChangedFile } from "../../../api/generated";
import { ProblemNote } from "../../../kit/ProblemNote";
import { type Context, Hunks } from "./Hunks";
import { IMAGES_PX, Images, isDrawing } from "./Images";
import { LINE_PX } from "./Lines";
import { diffRead, useView } from "./view";
import "./diff.css";

export const HEADER_PX = 36;
/** Each diff costs a git process, so a file that only flies past is not read. */
const DWELL_MS = 60;
const GUESS_LINES_MAX = 400;

/** A guess, until the diff has been read. */
export function bodyHeight({ added, removed, status, binary }: ChangedFile): number {
  if (binary) return IMAGES_PX;
  const context = status === "modified" ? 8 : 0;
  return Math.max(Math.min(added + removed, GUESS_LINES_MAX) + context, 1) * LINE_PX;
}

/** Reads one file's diff and draws it. */
export function FileBody({ file, ...context }: Context & { file: ChangedFile }): ReactNode {
  const { comparison } = useView();
  const [dwelt, setDwelt] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setDwelt(true), DWELL_MS);
    return () => clearTimeout(timer);
  }, []);
  const { data, error } = useQuery({
    ...diffRead(comparison, file),
    enabled: dwelt,
    placeholderData: keepPreviousData,
  });
  const diff = data?.[0];
  if (error) return <ProblemNote problem={error} />;
  if (!diff) return <div style={{ height: bodyHeight(file) }} aria-busy />;
  return (
    <>
      {(diff.binary || isDrawing(file)) && <Images file={file} />}
      <Hunks file={file} diff={diff} {...context} />
    </>
  );
}
