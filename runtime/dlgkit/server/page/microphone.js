// Speaking to the page: cut what the microphone hears into turns, and have the browser speak the replies.
// Loudness only finds where a turn begins and ends. Whether it was speech is for the server to judge.

import { onReply, sendSpeech, warn } from "./chat.js";

const FRAME_MS = 20;
const frames = (ms) => ms / FRAME_MS;
const [LEAD_IN, ONSET, PAUSE, LONGEST] = [400, 80, 800, 14_000].map(frames);
const QUIETEST = 0.012;

const button = document.getElementById("microphone");
let stop = null;

function speak(text) {
  speechSynthesis.cancel();
  const utterance = Object.assign(new SpeechSynthesisUtterance(text), { lang: document.documentElement.lang });
  // A voice on this device, if there is one, so that the reply goes to no other host.
  utterance.voice = speechSynthesis.getVoices().find((it) => it.localService && it.lang.startsWith(utterance.lang)) ?? null;
  speechSynthesis.speak(utterance);
}

function turnTaker() {
  let [clip, room, loud, quiet, talking, interrupted] = [[], QUIETEST / 3, 0, 0, false, false];

  return (frame) => {
    const level = Math.sqrt(frame.reduce((sum, sample) => sum + sample * sample, 0) / frame.length) / 32768;
    // Some of the bot's own voice gets back in, so talking over it takes a little more.
    const isLoud = level > Math.max(QUIETEST, 3 * room) * (speechSynthesis.speaking && !talking ? 2 : 1);
    room += (level - room) * (level < room ? 0.1 : 0.002);
    [loud, quiet] = isLoud ? [loud + 1, 0] : [0, quiet + 1];
    clip.push(frame);

    if (!talking && loud >= ONSET) {
      [talking, interrupted] = [true, speechSynthesis.speaking || document.body.dataset.busy === "true"];
      speechSynthesis.cancel();
    } else if (!talking) {
      clip = clip.slice(-LEAD_IN);
    } else if (quiet >= PAUSE || clip.length >= LONGEST) {
      sendSpeech(new Blob(clip), interrupted);
      [clip, talking] = [[], false];
    }
    button.classList.toggle("hearing", talking);
  };
}

async function listen() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true, channelCount: 1 } });
  const context = new AudioContext();
  await context.audioWorklet.addModule("page/capture.js");
  const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
  const take = turnTaker();
  capture.port.onmessage = ({ data }) => take(data);
  context.createMediaStreamSource(stream).connect(capture);
  return () => {
    stream.getTracks().forEach((track) => track.stop());
    context.close();
    button.classList.remove("hearing");
  };
}

function turnOff() {
  stop?.();
  stop = null;
  button.ariaPressed = "false";
}

button.hidden = false;
button.onclick = async () => {
  speechSynthesis.cancel();
  if (stop) return turnOff();
  button.disabled = true;
  try {
    stop = await listen();
    button.ariaPressed = "true";
  } catch {
    warn("no_microphone");
  }
  button.disabled = false;
  button.focus();
};

onReply((reply, isNew) => {
  if (stop && isNew && reply.speech) speak(reply.speech);
  if (reply.status !== "open") turnOff();
});
