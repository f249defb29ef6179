/** The least round step, such as 0.2, 5 or 1000, that is at least `least`. */
function roundStep(least: number): number {
  const unit = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * unit >= least * (1 - 1e-9)) ?? 10) * unit;
}

/** Up to five round values from zero, of which the last is not below `most`. */
export function ticksUpTo(most: number): number[] {
  if (!(most > 0)) return [0];
  const step = roundStep(most / 4);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, index) => index * step);
}
