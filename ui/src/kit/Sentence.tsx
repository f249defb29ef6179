import { createElement, Fragment, type ReactNode } from "react";
import "./text.css";

/** One of the engine's sentences, with what it put in backticks shown as code. */
export function Sentence({ text }: { text: string | null }): ReactNode {
  const parts = text?.split(/`([^`]+)`/) ?? [];
  return createElement(
    Fragment,
    null,
    ...parts.map((part, index) => (index % 2 ? createElement("code", { className: "quoted" }, part) : part)),
  );
}
