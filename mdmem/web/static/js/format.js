// Numbers, dates and words for people.

const DAY = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });
const MONTH = new Intl.DateTimeFormat("en", { month: "short", year: "numeric", timeZone: "UTC" });

export const number = (value) => value.toLocaleString("en");
export const percent = (fraction) => `${Math.round(fraction * 100)}%`;
export const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);

export const counted = (count, singular = "memory", plural = "memories") =>
  `${number(count)} ${count === 1 ? singular : plural}`;

/** The day as the file gives it, whatever the reader's time zone. */
export const day = (iso) => (iso ? DAY.format(new Date(iso.slice(0, 10))) : null);
export const month = (yearAndMonth) => MONTH.format(new Date(yearAndMonth));

/** The entries of {name: count}, the largest first. */
export const ranked = (counts) => Object.entries(counts).sort((a, b) => b[1] - a[1]);
