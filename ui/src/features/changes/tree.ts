import type { ChangedFile } from "../../api/generated";
import { fold, searchKey } from "../../lib/searchKey";

/** A folder's `path` ends with a slash. `files` are all those in it, however deep, or the one that the row is. */
export type TreeRow = { path: string; name: string; depth: number; isFolder: boolean; files: ChangedFile[] };

/**
 * Lists the rows of the tree, without what is in the `closed` folders. The files must be sorted by path, and keep
 * that order, which is also the diff's. Folders that hold only one folder share its row.
 */
export function treeRows(files: ChangedFile[], closed: ReadonlySet<string>): TreeRow[] {
  const rows: TreeRow[] = [];
  const list = (some: ChangedFile[], parent: string, depth: number): void => {
    const groups = new Map<string, ChangedFile[]>();
    for (const file of some) {
      const key = nextStep(file.path, parent);
      const group = groups.get(key) ?? [];
      group.push(file);
      groups.set(key, group);
    }
    for (const [key, group] of groups) {
      const isFolder = key.endsWith("/");
      const path = isFolder ? sharedFolder(group, key) : key;
      rows.push({ path, name: path.slice(parent.length).replace(/\/$/, ""), depth, isFolder, files: group });
      if (isFolder && !closed.has(path)) list(group, path, depth + 1);
    }
  };
  list(files, "", 0);
  return rows;
}

/** The path up to and including its next folder after `parent`, or all of it. */
function nextStep(path: string, parent: string): string {
  const slash = path.indexOf("/", parent.length);
  return slash < 0 ? path : path.slice(0, slash + 1);
}

function sharedFolder(files: ChangedFile[], folder: string): string {
  const deeper = nextStep(files[0]?.path ?? "", folder);
  const isShared =
    deeper.endsWith("/") && deeper !== folder && files.every(({ path }) => path.startsWith(deeper));
  return isShared ? sharedFolder(files, deeper) : folder;
}

/** Keeps the files whose path holds every typed word. */
export function filterFiles(files: ChangedFile[], typed: string): ChangedFile[] {
  const words = searchKey(typed).split(" ").filter(Boolean);
  if (words.length === 0) return files;
  return files.filter(({ path }) => {
    const key = fold(path);
    return words.every((word) => key.includes(word));
  });
}
