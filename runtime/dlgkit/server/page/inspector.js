// The side panel of `--inspect`: what the bot holds, and why its policy chose the last question.
// It is for the author, so it is in English, as the commands are.

import { element, onReply } from "./chat.js";

const panel = element("aside");
Object.assign(panel, { ariaLabel: "Inspector", lang: "en", tabIndex: 0 });
document.body.append(panel);

const row = (className, ...cells) => element("tr", className, ...cells.map((cell) => element("td", "", cell)));

function explain({ smdp, observed, options, chosen, by_fallback }) {
  const saw = Object.entries(observed).map(([name, value]) => `${name} = ${value}`);
  const legal = options.filter((option) => option.verdict !== "illegal");
  const rows = legal.map(({ action, value, verdict }) =>
    row(action === chosen ? "chosen" : "", action, value?.toFixed(2) ?? "–", verdict),
  );
  return [
    element("h3", "", `${smdp} chose ${chosen}${by_fallback ? " by the hand-written fallback" : ""}`),
    element("p", "", `It saw: ${saw.join(", ") || "nothing"}`),
    element("table", "", ...rows),
  ];
}

onReply(({ inspect }) => {
  if (!inspect) return;
  const path = [...new Set([inspect.task, inspect.subtask].filter(Boolean))].join(" › ") || "No task";
  const why = inspect.why.flatMap(explain);
  panel.replaceChildren(
    element("h2", "", "Subtask"),
    element("p", "", inspect.style ? `${path}, in the ${inspect.style} style` : path),
    element("h2", "", "Slots"),
    element("table", "", ...inspect.slots.map((slot) => row(slot.status, slot.name, slot.text, slot.status))),
    element("h2", "", "Why"),
    ...(why.length ? why : [element("p", "", "No policy had a choice to make for that reply.")]),
  );
});
