export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;

// By nearest rank; NaN of no values.
export function quantile(values, share) {
  return Float64Array.from(values).sort()[Math.ceil(share * values.length) - 1] ?? NaN;
}

export const median = (values) => quantile(values, 0.5);

export function least(items, measure) {
  return [...items].sort((a, b) => measure(a) - measure(b))[0];
}

// Half the width of the 95% interval of sum(ours) / sum(theirs), from ten or more pairs of totals.
export function ratioMargin(ours, theirs) {
  const studentT = 2.262;
  const ratio = sum(ours) / sum(theirs);
  const squares = ours.map((value, i) => (value - ratio * theirs[i]) ** 2);
  return (studentT * Math.sqrt(sum(squares) / (ours.length - 1) / ours.length)) / mean(theirs);
}
