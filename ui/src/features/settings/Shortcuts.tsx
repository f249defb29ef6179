import type { ReactNode } from "react";
import { Keys } from "../../kit/Keys";
import { Section } from "../../kit/Page";
import { PLACES, SHORTCUTS, type Shortcut } from "../../lib/shortcutTable";

export function Shortcuts(): ReactNode {
  return (
    <Section title="Shortcuts">
      <div className="shortcuts">
        {Object.entries(PLACES).map(([place, { title }]) => (
          <div key={place}>
            <h3>{title}</h3>
            <dl>
              {(Object.keys(SHORTCUTS) as Shortcut[])
                .filter((shortcut) => SHORTCUTS[shortcut].place === place)
                .map((shortcut) => (
                  <div key={shortcut} className="row">
                    <dt className="grow muted">{SHORTCUTS[shortcut].words}</dt>
                    <dd>
                      <Keys of={shortcut} />
                    </dd>
                  </div>
                ))}
            </dl>
          </div>
        ))}
      </div>
    </Section>
  );
}
