import type { News } from "../../api/generated";

export function hasNews({ batches, completed, failed }: News): boolean {
  return batches.length + completed + failed > 0;
}

/** Adds the latest news to what has been marked as seen during this visit, which stays on screen. */
export function joinNews(seen: News[], latest: News): News {
  const earlier = seen.filter(({ since }) => since !== latest.since);
  return earlier.reduceRight(
    (later, news) => ({
      since: news.since,
      batches: [
        ...later.batches.filter(({ id }) => !news.batches.some((batch) => batch.id === id)),
        ...news.batches,
      ],
      completed: news.completed + later.completed,
      failed: news.failed + later.failed,
      cost_usd: news.cost_usd + later.cost_usd,
      cost_at_least: news.cost_at_least || later.cost_at_least,
      cost_guessed: news.cost_guessed || later.cost_guessed,
    }),
    latest,
  );
}
