import { Pencil, Plus, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { Price } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Button, IconButton } from "../../kit/Button";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { SearchInput } from "../../kit/SearchInput";
import { count } from "../../lib/format";
import { PriceDialog, RATES } from "./PriceDialog";

const ROWS_AT_FIRST = 8;
const RATE = new Intl.NumberFormat(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 5 });

/** The models that need a price come first, then the ones that the user priced. */
const rank = (price: Price): number => (price.rates === null ? 0 : price.edited ? 1 : 2);

export function Prices(): ReactNode {
  const { data: prices, error } = useRead("ListPrices", {});
  const [search, setSearch] = useState("");
  const [all, setAll] = useState(false);
  const [editing, setEditing] = useState<Price | "new" | null>(null);
  const action = useAction();
  const found = (prices ?? [])
    .filter(({ model }) => model.toLowerCase().includes(search.trim().toLowerCase()))
    .sort((a, b) => rank(a) - rank(b));
  return (
    <Section
      title="Prices"
      note="US dollars per million tokens."
      actions={
        <>
          <SearchInput label="Find a model" value={search} onText={setSearch} />
          <Button icon={Plus} onClick={() => setEditing("new")}>
            Add a price
          </Button>
        </>
      }
    >
      <ProblemNote problem={error ?? action.problem} />
      <div className="card">
        <table className="table prices">
          <thead>
            <tr>
              <th>Model</th>
              {RATES.map(({ rate, label }) => (
                <th key={rate} className="prices-rate">
                  {label}
                </th>
              ))}
              <td className="prices-actions" />
            </tr>
          </thead>
          <tbody>
            {found.slice(0, all ? undefined : ROWS_AT_FIRST).map((price) => (
              <tr key={price.model}>
                <th scope="row">
                  <span className="row">
                    <code className="truncate selectable" title={price.model}>
                      {price.model}
                    </code>
                    {price.edited && <span className="tag">Edited</span>}
                    {!price.rates && <span className="tag">Unpriced</span>}
                  </span>
                </th>
                {RATES.map(({ rate }) => (
                  <td key={rate} className="muted">
                    {price.rates ? RATE.format(price.rates[rate]) : "–"}
                  </td>
                ))}
                <td>
                  {price.edited && (
                    <IconButton
                      small
                      icon={Undo2}
                      label={`Drop your price for ${price.model}`}
                      onClick={() =>
                        action.run(() => command("SetPrice", { model: price.model, rates: null }))
                      }
                    />
                  )}
                  <IconButton
                    small
                    icon={Pencil}
                    label={`Edit the price of ${price.model}`}
                    onClick={() => setEditing(price)}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {prices && found.length === 0 && (
          <p className="card-row muted">No model matches. Add a price for it.</p>
        )}
      </div>
      {found.length > ROWS_AT_FIRST && (
        <div>
          <Button variant="quiet" small onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `Show all ${count(found.length, "model")}`}
          </Button>
        </div>
      )}
      {editing && <PriceDialog price={editing === "new" ? null : editing} onClose={() => setEditing(null)} />}
    </Section>
  );
}
