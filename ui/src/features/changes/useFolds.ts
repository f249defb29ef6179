import { useCallback, useMemo, useState } from "react";
import type { ChangedFile, Warning } from "../../api/generated";
import { NOTHING_REVEALED, type Revealed } from "./diff/gaps";

export type Folds = {
  isFolded: (file: ChangedFile) => boolean;
  /** With `undefined`, the file goes back to how it would be by itself. */
  fold: (file: ChangedFile, folded: boolean | undefined) => void;
  revealedOf: (file: ChangedFile) => Revealed;
  reveal: (file: ChangedFile, revealed: Revealed) => void;
};

/** It holds only for one `version`, so a file that changes starts afresh. */
type Choice = { version: string; folded?: boolean; revealed?: Revealed };
type Choices = ReadonlyMap<string, Choice>;

function choiceIn(choices: Choices, { path, version }: ChangedFile): Choice | undefined {
  const choice = choices.get(path);
  return choice?.version === version ? choice : undefined;
}

/**
 * Holds how much of each file is shown, since a file that scrolls away is unmounted. By itself, a file is folded
 * if it has been viewed, or if it is generated and has no warning.
 */
export function useFolds(warnings: Warning[]): Folds {
  const [choices, setChoices] = useState<Choices>(new Map());
  const choose = useCallback((file: ChangedFile, choice: Partial<Choice>): void => {
    setChoices((old) =>
      new Map(old).set(file.path, { ...choiceIn(old, file), ...choice, version: file.version }),
    );
  }, []);
  const fold = useCallback<Folds["fold"]>((file, folded) => choose(file, { folded }), [choose]);
  const reveal = useCallback<Folds["reveal"]>((file, revealed) => choose(file, { revealed }), [choose]);
  return useMemo(
    () => ({
      fold,
      reveal,
      isFolded: (file) =>
        choiceIn(choices, file)?.folded ??
        (file.viewed || (file.generated && !warnings.some((warning) => warning.file === file.path))),
      revealedOf: (file) => choiceIn(choices, file)?.revealed ?? NOTHING_REVEALED,
    }),
    [choices, warnings, fold, reveal],
  );
}
