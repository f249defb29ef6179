import { Undo2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useAction } from "../../api/action";
import type { Scope, Setting } from "../../api/generated";
import { command } from "../../api/host";
import { announceProblem } from "../../app/Toast";
import { IconButton } from "../../kit/Button";
import { InPlaceInput } from "../../kit/InPlaceInput";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { useAgents } from "../tasks/pickers";
import { NotifyTest } from "./NotifyTest";
import { inWords, SETTINGS } from "./names";
import { describe, describeInherited } from "./values";

const SOURCES = { global: "From All projects", project: "From the project" };

type Save = (value: string | null, saved?: () => void) => void;

export function SettingRow({ setting, scope }: { setting: Setting; scope: Scope }): ReactNode {
  const action = useAction();
  const { key, source } = setting;
  const { name } = SETTINGS[key];
  const shown = useRef<HTMLLIElement>(null);
  const saving = useRef<Promise<unknown>>(null);
  const [saves, setSaves] = useState(0);
  const save: Save = (value, saved) => {
    setSaves(saves + 1);
    action.run(() => {
      saving.current = command("SetSetting", { key, value, scope })
        .then(saved, (problem) => {
          // A field also saves as its page is left, and its refusal must still be seen.
          if (!shown.current) announceProblem(problem);
          throw problem;
        })
        .finally(() => {
          saving.current = null;
        });
      return saving.current;
    });
  };
  const isSaved = async (): Promise<boolean> =>
    (await Promise.allSettled([saving.current]))[0].status === "fulfilled";
  const isFixed = setting.global_only && scope.kind !== "global";
  const isOwn = source === scope.kind;
  const back = scope.kind === "global" ? "the default" : "the inherited value";
  return (
    <li ref={shown} aria-label={name}>
      <div className="card-row">
        <div className="grow">
          <p className="row">
            <span className="setting-name">{name}</span>
            <code className="faint selectable truncate">{key}</code>
            {!isOwn && !isFixed && (source === "global" || source === "project") && (
              <span className="tag">{SOURCES[source]}</span>
            )}
          </p>
          <p className="setting-meaning">
            <Sentence text={setting.meaning} />
          </p>
        </div>
        {isOwn && (
          <IconButton
            icon={Undo2}
            label={`Go back to ${back}: ${describe(setting, setting.inherited)}`}
            onClick={() => save(null)}
          />
        )}
        {key === "notify_command" && <NotifyTest saves={saves} isSaved={isSaved} />}
        <div className="setting-value">
          {isFixed ? (
            <span className="faint">{describe(setting, setting.value)}, for all projects</span>
          ) : key === "default_agent" ? (
            <DefaultAgent setting={setting} scope={scope} save={save} />
          ) : (
            <Control setting={setting} scope={scope} save={save} />
          )}
        </div>
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
}

type ControlProps = { setting: Setting; scope: Scope; save: Save };

/** A field holds only what its own scope sets. While it is empty, its placeholder says what applies. */
function Control({ setting, scope, save }: ControlProps): ReactNode {
  const { key, value, choices, source } = setting;
  const { name } = SETTINGS[key];
  if (choices.length > 0) {
    const options = choices.map((choice) => ({ value: choice, label: inWords(choice) }));
    return <Picker label={name} value={value} options={options} onChange={save} />;
  }
  const own = source === scope.kind ? value : "";
  const inherited = describeInherited(setting);
  return (
    <>
      <InPlaceInput
        aria-label={name}
        title={own || inherited}
        placeholder={inherited}
        list={key === "time_zone" ? key : undefined}
        value={own}
        onSave={(text, saved) => save(text.trim() || null, saved)}
      />
      {key === "time_zone" && (
        <datalist id={key}>
          {[setting.default, ...Intl.supportedValuesOf("timeZone")].map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      )}
    </>
  );
}

function DefaultAgent({ setting: { value, inherited }, scope, save }: ControlProps): ReactNode {
  const agents = useAgents();
  // The engine marks the default for all projects, which is the automatic choice only while that is unset.
  const isGlobalUnset = (scope.kind === "global" ? value : inherited) === "off";
  const automatic = isGlobalUnset && agents.find((agent) => agent.is_default)?.name;
  return (
    <Picker
      label={SETTINGS.default_agent.name}
      value={value}
      options={[
        { value: "off", label: automatic ? `${automatic} (automatic)` : "Automatic" },
        ...agents.map(({ name }) => ({ value: name, label: name })),
      ]}
      onChange={(next) => save(next === "off" && inherited === "off" ? null : next)}
    />
  );
}
