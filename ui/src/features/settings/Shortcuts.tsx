import type { ReactNode } from "react";
import { Section } from "../../kit/Page";
import { MOD } from "../../lib/shortcuts";
import { RUN_KEYS } from "../task/actions";
import { EDITOR_KEYS } from "../task/open";

const SHORTCUTS: Record<string, Record<string, string[]>> = {
  Anywhere: {
    "Search and commands": [`${MOD} K`],
    "New task": ["C"],
    "New batch": [`${MOD} B`],
    "Go to a view": [`${MOD} 1–7`],
    "These shortcuts": ["?"],
    "Close the window": [`${MOD} W`],
    Quit: [`${MOD} Q`],
  },
  "In a list": {
    "Next, previous": ["J", "K"],
    "Column to the left, right": ["H", "L"],
    Open: ["Enter"],
    "List or board": ["B"],
    "Search tasks": ["/"],
  },
  "In a task": {
    Find: [`${MOD} F`],
    "Write a message": ["R"],
    Transcript: ["T"],
    Changes: ["D"],
    "Open a diff’s line in the editor": ["E"],
    Timeline: ["I"],
    "Run log": ["L"],
    Back: ["Esc"],
  },
  "In a batch": {
    "Next, previous in the report": ["J", "K"],
    "Next, previous commit": ["N", "P"],
    "Drop the item": ["X"],
    "Merge the batch": ["M"],
  },
  "The open or selected task": {
    "Move to a column": ["S"],
    "Open in editor": [EDITOR_KEYS],
    "Rerun, rerun fresh": [RUN_KEYS.rerun, RUN_KEYS.rerun_fresh],
    Stop: [RUN_KEYS.stop],
    "Pause, resume": [RUN_KEYS.pause, RUN_KEYS.resume],
    Approve: [RUN_KEYS.approve],
    Deny: [RUN_KEYS.deny],
  },
};

export function Shortcuts(): ReactNode {
  return (
    <Section title="Shortcuts">
      <div className="shortcuts">
        {Object.entries(SHORTCUTS).map(([where, shortcuts]) => (
          <div key={where}>
            <h3>{where}</h3>
            <dl>
              {Object.entries(shortcuts).map(([does, keys]) => (
                <div key={does} className="row">
                  <dt className="grow muted">{does}</dt>
                  {keys.map((key) => (
                    <dd key={key}>
                      <kbd>{key}</kbd>
                    </dd>
                  ))}
                </div>
              ))}
            </dl>
          </div>
        ))}
      </div>
    </Section>
  );
}
