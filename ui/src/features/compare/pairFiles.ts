import type { ChangedFile } from "../../api/generated";

/** One path, as each of two tries has changed it. With `same`, both have left it alike. */
export type FilePair = {
  path: string;
  sides: [ChangedFile | undefined, ChangedFile | undefined];
  same: boolean;
};

/** Lists every path that either try has changed, in order. */
export function pairFiles(first: ChangedFile[], second: ChangedFile[]): FilePair[] {
  const [left, right] = [first, second].map((files) => new Map(files.map((file) => [file.path, file])));
  const paths = [...new Set([...first, ...second].map(({ path }) => path))].sort();
  return paths.map((path) => {
    const [one, other] = [left?.get(path), right?.get(path)];
    const fields = ["version", "status", "old_path", "new_mode"] as const;
    return {
      path,
      sides: [one, other],
      same: !!one && !!other && fields.every((key) => one[key] === other[key]),
    };
  });
}
