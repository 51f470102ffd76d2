// Puts the chat page on another site, behind a button in its corner. The page stays in a frame of its own
// origin, so the site and the conversation cannot read each other.

(() => {
  const words = WORDS;
  const page = new URL(".", document.currentScript.src);

  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :host { all: initial; }
    button, iframe { position: fixed; z-index: 2147483647; right: 16px; box-shadow: 0 4px 24px #0004; }
    button { bottom: 16px; height: 48px; padding: 0 22px; border: 0; border-radius: 24px; background: #1f5bd6;
      color: #fff; font: 600 16px system-ui, sans-serif; cursor: pointer; }
    button:focus-visible { outline: 2px solid #1f5bd6; outline-offset: 3px; }
    iframe { bottom: 76px; width: min(400px, 100vw - 32px); height: min(620px, 100dvh - 92px); border: 0;
      border-radius: 16px; background: Canvas; }
  `);

  const frame = Object.assign(document.createElement("iframe"), { title: words.title, allow: "microphone" });
  const button = Object.assign(document.createElement("button"), { type: "button" });

  function show(open) {
    if (open && !frame.src) frame.src = page; // Nobody gets a conversation until they ask for one.
    frame.hidden = !open;
    button.textContent = open ? words.close : words.open;
    button.ariaExpanded = String(open);
  }

  button.onclick = () => {
    show(frame.hidden);
    if (!frame.hidden) frame.focus();
  };
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow || data !== "dlgkit:close") return;
    show(false);
    button.focus();
  });
  show(false);

  const host = Object.assign(document.createElement("div"), { id: "dlgkit" });
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [styles];
  root.append(button, frame);
  const mount = () => document.body.append(host);
  if (document.body) mount();
  else addEventListener("DOMContentLoaded", mount);
})();
