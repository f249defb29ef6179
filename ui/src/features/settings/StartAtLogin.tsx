import { type ReactNode, useEffect, useState } from "react";
import { useAction } from "../../api/action";
import { setStartAtLogin, startsAtLogin } from "../../api/host";
import { Toggle } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";

export function StartAtLogin(): ReactNode {
  const [on, setOn] = useState(false);
  const [unread, setUnread] = useState<unknown>();
  const action = useAction();
  useEffect(() => {
    startsAtLogin().then(setOn, setUnread);
  }, []);
  return (
    <li>
      <div className="card-row">
        <div className="grow">
          <p className="setting-name">Start at login</p>
          <p className="setting-meaning">
            Drover starts in the tray, and carries on with what was under way.
          </p>
        </div>
        <Toggle
          label="Start at login"
          on={on}
          onChange={(next) => action.run(() => setStartAtLogin(next).then(() => setOn(next)))}
        />
      </div>
      <ProblemNote problem={action.problem ?? unread} />
    </li>
  );
}
