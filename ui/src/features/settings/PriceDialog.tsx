import type { ReactNode } from "react";
import type { Price, Rates } from "../../api/generated";
import { command } from "../../api/host";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { useDraft } from "../../lib/draft";
import { parseDollars } from "../../lib/numbers";

export const RATES: { rate: keyof Rates; label: string }[] = [
  { rate: "input", label: "Input" },
  { rate: "output", label: "Output" },
  { rate: "cache_read", label: "Cache read" },
  { rate: "cache_write", label: "Cache write" },
];

export function PriceDialog({ price, onClose }: { price: Price | null; onClose: () => void }): ReactNode {
  const saved = (rate: keyof Rates): string => String(price?.rates?.[rate] ?? "");
  const draft = useDraft(`price:${price?.model ?? ""}`, {
    model: price?.model ?? "",
    input: saved("input"),
    output: saved("output"),
    cache_read: saved("cache_read"),
    cache_write: saved("cache_write"),
  });
  const { model } = draft.value;
  const save = async (): Promise<Price> => {
    const rates = Object.fromEntries(
      RATES.map(({ rate, label }) => [rate, parseDollars(draft.value[rate], label)]),
    );
    return command("SetPrice", { model, rates: rates as Rates });
  };
  return (
    <FormModal
      title={price ? `Price of ${price.model}` : "Add a price"}
      submit="Save"
      draft={draft}
      onSubmit={save}
      onClose={onClose}
    >
      <p>US dollars per million tokens. It also prices past runs whose CLI gave no cost.</p>
      {!price && (
        <Field label="Model">
          {(id) => <Input id={id} mono value={model} onText={(model) => draft.edit({ model })} />}
        </Field>
      )}
      <div className="field-pair">
        {RATES.map(({ rate, label }) => (
          <Field key={rate} label={label}>
            {(id) => (
              <Input
                id={id}
                inputMode="decimal"
                value={draft.value[rate]}
                onText={(typed) => draft.edit({ [rate]: typed })}
              />
            )}
          </Field>
        ))}
      </div>
    </FormModal>
  );
}
