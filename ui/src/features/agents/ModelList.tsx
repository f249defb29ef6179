import { Command as Menu } from "cmdk";
import { Check, LoaderCircle } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Model } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { MarkedLabel } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { searchKey } from "../../lib/searchKey";
import type { ModelProps } from "./ModelPicker";
import { effortsOf } from "./models";

type Entry = { id: string; name: string; hint?: string; note?: string };

function offered({ field, value, agent }: ModelProps, models: Model[]): Entry[] {
  const listed: Entry[] =
    field === "model"
      ? models.map(({ id, name, description }) => ({
          id,
          name,
          hint: id === name ? "" : id,
          note: description,
        }))
      : effortsOf(models, value.model || agent?.model || "").map((id) => ({ id, name: id }));
  const own = value[field];
  if (own && !listed.some(({ id }) => id === own)) listed.unshift({ id: own, name: own });
  const inherited = agent?.[field];
  const cliDefault = field === "model" ? models.find(({ is_default }) => is_default)?.name : undefined;
  const unset = inherited
    ? { id: "", name: `As set for ${agent.name}`, hint: inherited }
    : { id: "", name: "The CLI’s default", hint: cliDefault };
  return [unset, ...listed];
}

/** An exact match comes first, and what was typed comes last unless it is listed. */
function matching(entries: Entry[], typed: string): Entry[] {
  if (!typed) return entries;
  const exact = entries.filter(({ id }) => id === typed);
  const others = entries.filter(
    ({ id, name }) => id && id !== typed && searchKey(`${id} ${name}`).includes(searchKey(typed)),
  );
  return exact.length > 0 ? [...exact, ...others] : [...others, { id: typed, name: `Use “${typed}”` }];
}

/** What a CLI offers. Any other name can be typed, also while the list is loading or has failed. */
export function ModelList(props: ModelProps): ReactNode {
  const { field, value, onChange, source, agent } = props;
  const { data: models, error, isFetching, refetch } = useRead("ListModels", { agent: source });
  const [typed, setTyped] = useState("");
  const [pointed, setPointed] = useState(`id:${value[field]}`);
  const all = offered(props, models ?? []);
  const entries = matching(all, typed.trim());
  const values = entries.map(({ id }) => `id:${id}`);
  const prompt = field === "model" ? "Search, or type a model" : "Search, or type an effort";

  const chooseModel = (id: string): void => {
    // An effort that the new model does not take would fail its run.
    const listed = models?.find((model) => model.id === (id || agent?.model));
    const keepsEffort = listed?.efforts.includes(value.effort) ?? true;
    onChange({ model: id, effort: keepsEffort ? value.effort : "" });
  };
  const choose = field === "model" ? chooseModel : (effort: string) => onChange({ ...value, effort });
  return (
    <>
      <Menu
        label={prompt}
        shouldFilter={false}
        loop
        vimBindings={false}
        value={values.includes(pointed) ? pointed : values[0]}
        onValueChange={setPointed}
      >
        <Menu.Input
          placeholder={prompt}
          value={typed}
          onValueChange={(text) => {
            setTyped(text);
            setPointed("");
          }}
        />
        <Menu.List label="Matches">
          {entries.map(({ id, name, hint, note }) => (
            <Menu.Item key={id} className="popup-item" value={`id:${id}`} onSelect={() => choose(id)}>
              <span className="grow">
                <span className="row">
                  <span className="truncate">{name}</span>
                  <span className="popup-hint truncate">{hint}</span>
                </span>
                {note && (
                  <span className="model-note truncate" title={note}>
                    {note}
                  </span>
                )}
              </span>
              <Check visibility={id === value[field] ? "visible" : "hidden"} />
            </Menu.Item>
          ))}
        </Menu.List>
      </Menu>
      <div className="model-status" role="status">
        {!models && isFetching && (
          <MarkedLabel badge={{ label: "Asking the CLI…", icon: LoaderCircle, tone: "neutral" }} />
        )}
        {models && all.length === 1 && `The CLI lists no ${field}s to choose from.`}
      </div>
      {!models && error && !isFetching && (
        <div className="model-status">
          <ProblemNote problem={error} />
          <Button small onClick={() => void refetch()}>
            Ask again
          </Button>
        </div>
      )}
    </>
  );
}
