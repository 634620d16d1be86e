// Numbers as the reader sees them.

import { app } from "firth/state.js";

const wholes = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export const whole = (number) => wholes.format(number);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
/** Three digits, or one decimal for a large number such as a year. */
export const decimal = (number) => (Math.abs(number) < 100 ? number.toPrecision(3) : number.toFixed(1)).replace("-", "−");
export const signed = (number) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(3);

export function percent(share, digits = 1) {
  const least = 10 ** -digits;
  return share > 0 && 100 * share < least / 2 ? `<${least.toFixed(digits)}%` : `${(100 * share).toFixed(digits)}%`;
}

/** A topic's weight in a document, or a word's in a topic. Only some models' weights are shares. */
export function weight(number, digits = 0) {
  return { shares: percent, amounts: decimal, signed }[app.model.weights](number, digits);
}

export const noun = () => (app.model.weights === "signed" ? "component" : "topic");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const cut = (text, length) => ([...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text);
