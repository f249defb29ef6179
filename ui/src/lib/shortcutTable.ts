// Every shortcut that the user can change. Keys are written as `pressOf` in shortcuts.ts gives them.

type Screen = "tasks" | "inbox" | "thread" | "changes" | "report" | "other";

/** Where shortcuts apply. Two shortcuts can clash only if their places share a screen. */
export const PLACES = {
  anywhere: { title: "Anywhere", screens: ["tasks", "inbox", "thread", "changes", "report", "other"] },
  list: { title: "In a list", screens: ["tasks", "inbox", "report"] },
  tasks: { title: "In Tasks", screens: ["tasks"] },
  task: { title: "On a task", screens: ["thread", "changes", "report"] },
  changes: { title: "In a task’s changes", screens: ["changes"] },
  batch: { title: "In a review or a batch", screens: ["thread", "changes", "report"] },
  selected: {
    title: "The open or selected task",
    screens: ["tasks", "inbox", "thread", "changes", "report"],
  },
} satisfies Record<string, { title: string; screens: Screen[] }>;

export type Place = keyof typeof PLACES;

/** The keys of the Edit menu. In a text box they never act as shortcuts. */
export const EDIT_KEYS: Record<string, string> = {
  "mod+z": "Undo",
  "mod+shift+z": "Redo",
  "mod+x": "Cut",
  "mod+c": "Copy",
  "mod+v": "Paste",
  "mod+a": "Select all",
};

/** Hints and menus show the first of the default `keys`. */
type Row = { words: string; place: Place; keys: string[] };

/** An action that the menu bar also offers has the name of its item in src-tauri/desktop/menu.rs. */
export const SHORTCUTS = {
  palette: { words: "Search and commands", place: "anywhere", keys: ["mod+k"] },
  new_task: { words: "New task", place: "anywhere", keys: ["c", "mod+n"] },
  new_batch: { words: "New batch", place: "anywhere", keys: ["mod+b"] },
  add_project: { words: "Add a project", place: "anywhere", keys: [] },
  inbox: { words: "Go to Needs you", place: "anywhere", keys: ["mod+1"] },
  tasks: { words: "Go to Tasks", place: "anywhere", keys: ["mod+2"] },
  chats: { words: "Go to Chats", place: "anywhere", keys: ["mod+3"] },
  automations: { words: "Go to Automations", place: "anywhere", keys: ["mod+4"] },
  agents: { words: "Go to Agents", place: "anywhere", keys: ["mod+5"] },
  usage: { words: "Go to Usage", place: "anywhere", keys: ["mod+6"] },
  settings: { words: "Go to Settings", place: "anywhere", keys: ["mod+7", "mod+,"] },
  shortcuts: { words: "Show these shortcuts", place: "anywhere", keys: ["?"] },

  next_row: { words: "Next row", place: "list", keys: ["j", "arrowdown"] },
  previous_row: { words: "Previous row", place: "list", keys: ["k", "arrowup"] },

  column_left: { words: "Column to the left", place: "tasks", keys: ["h", "arrowleft"] },
  column_right: { words: "Column to the right", place: "tasks", keys: ["l", "arrowright"] },
  search_tasks: { words: "Search tasks", place: "tasks", keys: ["/", "mod+f"] },
  list_or_board: { words: "List or board", place: "tasks", keys: ["b"] },
  select_task: { words: "Select the task", place: "tasks", keys: ["x"] },
  select_down: { words: "Select downwards", place: "tasks", keys: ["shift+j", "shift+arrowdown"] },
  select_up: { words: "Select upwards", place: "tasks", keys: ["shift+k", "shift+arrowup"] },
  select_all: { words: "Select all", place: "tasks", keys: ["mod+a"] },
  select_none: { words: "Clear the selection", place: "tasks", keys: ["escape"] },
  archive_tasks: { words: "Archive or restore", place: "tasks", keys: ["e"] },
  assign_tasks: { words: "Assign", place: "tasks", keys: ["a"] },
  merge_tasks: { words: "Merge", place: "tasks", keys: ["m"] },

  find: { words: "Find", place: "task", keys: ["mod+f"] },
  write_message: { words: "Write a message", place: "task", keys: ["r"] },
  transcript: { words: "Transcript", place: "task", keys: ["t"] },
  changes: { words: "Changes", place: "task", keys: ["d"] },
  timeline: { words: "Timeline", place: "task", keys: ["i"] },
  run_log: { words: "Run log", place: "task", keys: ["l"] },
  back: { words: "Back", place: "task", keys: ["escape"] },

  next_file: { words: "Next file", place: "changes", keys: ["j"] },
  previous_file: { words: "Previous file", place: "changes", keys: ["k"] },
  next_change: { words: "Next change", place: "changes", keys: ["]"] },
  previous_change: { words: "Previous change", place: "changes", keys: ["["] },
  next_warning: { words: "Next warning", place: "changes", keys: ["!"] },
  mark_viewed: { words: "Mark the file as viewed, and go on", place: "changes", keys: ["v"] },
  fold_file: { words: "Fold or unfold the file", place: "changes", keys: ["o"] },
  more_context: { words: "More lines around the file’s changes", place: "changes", keys: ["a"] },
  split_view: { words: "Unified or split", place: "changes", keys: ["u"] },
  filter_files: { words: "Filter the files", place: "changes", keys: ["/"] },
  since_review: { words: "Only what is new since your review", place: "changes", keys: ["w"] },
  finish_review: { words: "Finish the review", place: "changes", keys: ["f"] },
  send_comments: { words: "Send the comments", place: "changes", keys: ["mod+enter"] },
  open_line: { words: "Open the line in the editor", place: "changes", keys: ["e"] },

  next_item: { words: "Next task or commit to review", place: "batch", keys: ["n"] },
  previous_item: { words: "Previous task or commit to review", place: "batch", keys: ["p"] },
  drop_item: { words: "Drop the item", place: "batch", keys: ["x"] },
  merge_work: { words: "Merge or commit the work", place: "batch", keys: ["m"] },

  move_task: { words: "Move to a column", place: "selected", keys: ["s"] },
  editor: { words: "Open in editor", place: "selected", keys: ["mod+e"] },
  terminal: { words: "Open in terminal", place: "selected", keys: [] },
  file_manager: { words: "Show in file manager", place: "selected", keys: [] },
  rerun: { words: "Rerun", place: "selected", keys: ["mod+r"] },
  rerun_fresh: { words: "Rerun fresh", place: "selected", keys: ["mod+shift+r"] },
  stop: { words: "Stop", place: "selected", keys: ["mod+."] },
  pause: { words: "Pause", place: "selected", keys: ["mod+p"] },
  resume: { words: "Resume", place: "selected", keys: ["mod+shift+p"] },
  approve: { words: "Approve", place: "selected", keys: ["mod+shift+a"] },
  deny: { words: "Deny", place: "selected", keys: ["mod+shift+d"] },
} satisfies Record<string, Row>;

export type Shortcut = keyof typeof SHORTCUTS;
