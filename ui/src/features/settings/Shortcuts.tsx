import { type ReactNode, useState } from "react";
import { Button } from "../../kit/Button";
import { FormModal } from "../../kit/Modal";
import { Section } from "../../kit/Page";
import { SearchInput } from "../../kit/SearchInput";
import { searchKey } from "../../lib/searchKey";
import { ALL_SHORTCUTS } from "../../lib/shortcutClashes";
import { chosenKeys, MOD } from "../../lib/shortcuts";
import { PLACES, SHORTCUTS } from "../../lib/shortcutTable";
import { useStore } from "../../lib/store";
import { ShortcutRow } from "./ShortcutRow";
import "./shortcuts.css";

export function Shortcuts(): ReactNode {
  const isChanged = useStore(chosenKeys) !== "";
  const [search, setSearch] = useState("");
  const [resetting, setResetting] = useState(false);
  const found = ALL_SHORTCUTS.filter((one) => searchKey(SHORTCUTS[one].words).includes(searchKey(search)));
  return (
    <Section
      title="Shortcuts"
      note="Click a shortcut’s keys, then press new ones."
      actions={
        <>
          <SearchInput label="Find a shortcut" value={search} onText={setSearch} />
          <Button held={!isChanged} onClick={() => setResetting(true)}>
            Reset all…
          </Button>
        </>
      }
    >
      <div className="shortcuts">
        {Object.entries(PLACES).map(([place, { title }]) => {
          const here = found.filter((shortcut) => SHORTCUTS[shortcut].place === place);
          return (
            here.length > 0 && (
              <div key={place}>
                <h3>{title}</h3>
                <ul className="card" aria-label={title}>
                  {here.map((shortcut) => (
                    <ShortcutRow key={shortcut} shortcut={shortcut} />
                  ))}
                </ul>
              </div>
            )
          );
        })}
        {found.length === 0 && <p className="muted">No shortcut matches.</p>}
      </div>
      <p className="field-hint">
        While you type, only shortcuts with {MOD} or a function key act. {MOD}+W closes the window and {MOD}+Q
        quits.
      </p>
      {resetting && (
        <FormModal
          title="Reset all shortcuts?"
          submit="Reset all"
          danger
          onSubmit={async () => chosenKeys.set("")}
          onClose={() => setResetting(false)}
        >
          <p>Every shortcut gets its default keys back.</p>
        </FormModal>
      )}
    </Section>
  );
}
