// The chat page. These hold throughout:
//
// - Text is never parsed as HTML. A web address becomes a link only if the bot was the first to say it.
// - One message is under way at a time. It keeps its id through every retry and a reload, so it is taken once.
// - What is typed or said at a secret's question is never shown or stored.

const settings = JSON.parse(document.body.dataset.settings);
const { words } = settings;
const byId = (id) => document.getElementById(id);
const [log, choices, line] = ["log", "choices", "line"].map(byId);

const MASK = "••••";
const STORE = `dlgkit:${location.pathname}`;
const ADDRESS = /(https?:\/\/[^\s<>"“”]*[^\s<>"“”'’.,;:!?)])/;
const MOST_BUBBLES = 200;
const ANSWER_MS = 100_000;
const LONGEST_PAUSE_MS = 10_000;

const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

const saved = load() ?? { visitor: randomId(), bubbles: [], reply: null, pending: null };
let busy = false;
let latest = null; // The first element of what was last shown.
let retryNow = () => {};
const watchers = [];

// A browser may refuse storage to a frame. The page then works, but does not outlive a reload.
function load() {
  try {
    return JSON.parse(sessionStorage.getItem(STORE));
  } catch {
    return null;
  }
}

function save() {
  try {
    sessionStorage.setItem(STORE, JSON.stringify(saved));
  } catch {}
}

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Drawing

function withLinks(text) {
  const typed = saved.bubbles.filter(({ who }) => who === "you").map((bubble) => bubble.text);
  return text.split(ADDRESS).map((piece, at) => {
    const isAddress = at % 2 === 1;
    if (!isAddress || typed.some((earlier) => earlier.includes(piece))) return piece;
    return Object.assign(element("a", "", piece), { href: piece, target: "_blank", rel: "noreferrer" });
  });
}

function drawCard({ title, details }) {
  const cells = details.map(([column, cell]) => element("span", "", `${column}: `, element("data", "", `${cell} `)));
  return element("button", "card", element("strong", "", title), ...cells);
}

function draw({ who, text, cards }) {
  if (cards) return element("div", "cards", ...cards.map(drawCard));
  if (who === "divider") return element("p", who, text);
  const speaker = element("span", "unseen", `${words[who]}: `);
  const bubble = element("p", `bubble ${who}`, speaker, ...(who === "bot" ? withLinks(text) : [text]));
  return Object.assign(bubble, { dir: "auto" });
}

function show(...entries) {
  const drawn = entries.map(draw);
  saved.bubbles = [...saved.bubbles, ...entries].slice(-MOST_BUBBLES);
  log.append(...drawn);
  while (log.childElementCount > MOST_BUBBLES) log.firstElementChild.remove();
  latest = drawn[0];
}

const say = (who, text) => show({ who, text });

function showState(text, { trouble = false, remedy, action } = {}) {
  byId("state").hidden = !text;
  byId("state").classList.toggle("trouble", trouble);
  byId("notice").textContent = byId("announcer").textContent = text;
  Object.assign(byId("remedy"), { hidden: !remedy, textContent: remedy ?? "", onclick: action });
  scrollDown();
}

function scrollDown() {
  const scroller = byId("scroller");
  scroller.scrollTop = scroller.scrollHeight;
  // Tall cards must not push the start of the reply out of sight.
  const top = latest?.offsetTop ?? Infinity;
  if (top < scroller.scrollTop) scroller.scrollTop = top - 8;
}

// Each answer is a card of the latest offer, or else a button. Earlier cards stay to be read.
function offerChoices(answers, cardCount) {
  for (const card of log.querySelectorAll(".card")) card.disabled = true;
  const cards = cardCount ? ([...log.querySelectorAll(".cards")].at(-1)?.children ?? []) : [];
  choices.replaceChildren();
  for (const [at, { title, payload }] of answers.entries()) {
    const button = cards[at] ?? choices.appendChild(element("button", "", title));
    button.disabled = false;
    button.onclick = (event) => {
      if (event.detail > 1) return; // A double click's second half would land on the next question's button.
      send(payload, title);
      if (event.detail === 0) line.focus(); // By keyboard. After a tap this would raise a phone's keyboard.
    };
  }
}

function showControls() {
  const { status = "open", buttons = [], cards = [], secret = false } = saved.reply ?? {};
  const open = status === "open";
  const hadFocus = byId("composer").contains(document.activeElement);
  offerChoices(open && !busy ? buttons : [], cards.length);
  byId("working").hidden = !busy;
  document.body.dataset.busy = busy;
  byId("composer").hidden = !open;
  byId("send").ariaDisabled = byId("restart").ariaDisabled = String(busy);

  if (line.type === "password" && !secret) line.value = ""; // or half a secret would be unmasked
  line.type = secret ? "password" : "text";
  line.placeholder = byId("label").textContent = secret ? words.secret : words.message;

  if (open || busy) showState("");
  else if (status === "handed_over" || status === "silent") showState(words.handed_over);
  else showState(words.ended, { remedy: words.restart, action: restart });
  if (busy) byId("announcer").textContent = words.working;
  if (hadFocus && !open) byId("state").focus(); // On a button, one Enter too many would start again.
}

// The cards take the place of the reply's numbered list. A lone row has no list, and its card comes last.
function entriesOf({ text, cards }) {
  if (!cards) return [{ who: "bot", text }];
  const list = cards.map((card, at) => `\n  ${at + 1}. ${card.title}`).join("");
  const [before, ...after] = text.split(list).map((piece) => ({ who: "bot", text: piece.trim() }));
  return [before, { cards }, ...after].filter((entry) => entry.cards || entry.text);
}

function showReply(reply, { always }) {
  const before = saved.reply;
  const isNew = reply.conversation !== before?.conversation || reply.turn !== before?.turn;
  if (reply.conversation && before && reply.conversation !== before.conversation) say("divider", words.new_conversation);
  if (reply.text && (isNew || always)) show(...entriesOf(reply));
  saved.reply = reply;
  for (const watch of watchers) watch(reply, isNew || always);
}

// Sending

// Tries until the server answers. Null if it refuses for good.
async function post(path, body) {
  const headers = { "X-Visitor": saved.visitor, "X-Timezone": Intl.DateTimeFormat().resolvedOptions().timeZone };
  for (let pause = 1000; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    let status = 0;
    try {
      const response = await fetch(path, { method: "POST", headers, body, signal: AbortSignal.timeout(ANSWER_MS) });
      if (response.ok) return await response.json();
      status = response.status;
    } catch {}
    const mayPass = status === 0 || status === 429 || status > 500;
    if (!mayPass) return null;
    byId("working").hidden = true;
    showState(status === 429 ? words.busy : words.away, { trouble: true, remedy: words.retry, action: () => retryNow() });
    await new Promise((resolve) => setTimeout((retryNow = resolve), pause));
  }
}

async function exchange(request, take) {
  busy = true;
  save();
  showControls();
  const reply = await request();
  busy = false;
  saved.pending = null;
  if (reply) take(reply);
  save();
  showControls();
  if (!reply) showState(words.failed, { trouble: true });
}

function deliver(message, masked = false) {
  const request = () => post(masked ? "page/message?masked" : "page/message", JSON.stringify(message));
  return exchange(request, (reply) => showReply(reply, { always: message.message !== "" }));
}

function send(text, shown) {
  if (busy) return;
  const message = { message: text, message_id: randomId() };
  const masked = saved.reply?.secret && shown === text;
  if (shown) say("you", masked ? MASK : shown);
  saved.pending = masked ? null : message;
  deliver(message, masked);
}

export async function sendSpeech(audio, interrupted) {
  if (busy || saved.reply?.status !== "open") return;
  const query = new URLSearchParams({ message_id: randomId(), interrupted });
  await exchange(
    () => post(`page/speech?${query}`, audio),
    (reply) => {
      if (reply.heard) say("you", saved.reply.secret ? MASK : reply.heard);
      showReply(reply, { always: Boolean(reply.heard) });
    },
  );
}

export function onReply(watch) {
  watchers.push(watch);
  if (saved.reply) watch(saved.reply, false);
}

export const warn = (name) => showState(words[name], { trouble: true });

function restart() {
  send("/restart");
}

// Starting

line.maxLength = settings.maxLine;
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = line.value;
  if (busy || !text.trim()) return;
  line.value = "";
  send(text, text);
};
byId("restart").onclick = restart;
addEventListener("online", () => retryNow());
addEventListener("keydown", (event) => event.key === "Escape" && parent.postMessage("dlgkit:close", "*"));
addEventListener("focus", () => matchMedia("(pointer: fine)").matches && document.activeElement === document.body && line.focus());
onReply((reply) => reply.status === "open" && document.activeElement === byId("remedy") && setTimeout(() => line.focus()));

log.ariaLive = "off"; // A screen reader need not hear the whole history again.
log.append(...saved.bubbles.map(draw));
setTimeout(() => (log.ariaLive = "polite"));
if (saved.pending) deliver(saved.pending);
else if (saved.reply && saved.reply.status !== "open") showControls();
else deliver({ message: "" });
if (matchMedia("(pointer: fine)").matches) line.focus();

if (settings.inspect) import("./inspector.js");
if (settings.voice) import("./microphone.js");
