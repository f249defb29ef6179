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

type Choice = { folded?: boolean; revealed?: Revealed };

/** A file that changes starts afresh. */
const keyOf = ({ path, version }: ChangedFile): string => `${version} ${path}`;

/**
 * Holds how much of each file is shown, since a file that scrolls away is unmounted. By itself, a file is folded
 * if it has been viewed, or if it is generated and has no warning.
 */
export function useFolds(warnings: Warning[]): Folds {
  const [choices, setChoices] = useState<ReadonlyMap<string, Choice>>(new Map());
  const choose = useCallback((file: ChangedFile, choice: Choice): void => {
    setChoices((old) => new Map(old).set(keyOf(file), { ...old.get(keyOf(file)), ...choice }));
  }, []);
  const fold = useCallback<Folds["fold"]>((file, folded) => choose(file, { folded }), [choose]);
  const reveal = useCallback<Folds["reveal"]>((file, revealed) => choose(file, { revealed }), [choose]);
  return useMemo(
    () => ({
      fold,
      reveal,
      isFolded: (file) =>
        choices.get(keyOf(file))?.folded ??
        (file.viewed || (file.generated && !warnings.some((warning) => warning.file === file.path))),
      revealedOf: (file) => choices.get(keyOf(file))?.revealed ?? NOTHING_REVEALED,
    }),
    [choices, warnings, fold, reveal],
  );
}
