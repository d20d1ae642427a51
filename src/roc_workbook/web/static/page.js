// Sends what the visitor does, and shows what the server answers. It works nothing out.
"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const PAUSE_IN_TYPING = 400;
const LONG_PASTE = 20_000;
const TOO_LONG = "That is too long to paste. Save it as a file.";

// Sending. Events are numbered, so that an answer to an earlier one is not taken for the last word.

let sent = 0;
let lastChange = 0;
let handled = 0;
let typing = null;
let isBusy = true;
let greet;
const address = new Promise((resolve) => (greet = resolve));

function send(control, name, value) {
  // Lists that were just pasted go first, so that nothing is done with the data before them.
  const events = typing ? [listsEvent()] : [];
  if (control) events.push({ tab: control.closest("[data-tab]").dataset.tab, name, value });
  Shiny.setInputValue("events", events.map((event) => ({ ...event, number: ++sent })), { priority: "event" });
  if (events.some((event) => event.tab === "make" && event.name !== "download")) lastChange = sent;
  showWhetherBusy();
}

function listsEvent() {
  clearTimeout(typing);
  typing = null;
  const lists = { labels: byId("labels").value, scores: byId("scores").value };
  const isTooLong = Math.max(lists.labels.length, lists.scores.length) > Number(byId("labels").dataset.most);
  byId("lists-state").textContent = isTooLong ? TOO_LONG : "";
  // No file at all stands for no data.
  return isTooLong ? { tab: "make", name: "file", value: [] } : { tab: "make", name: "lists", value: lists };
}

function sendGroup(group) {
  const values = [...group.querySelectorAll("[name]")].map((each) => [each.name, each.type === "checkbox" ? each.checked : each.value]);
  send(group, group.dataset.group, Object.fromEntries(values));
}

function sendControl(control) {
  delete control.dataset.edited;
  if (control.name === "example") useSource(control.value ? "example" : "lists");
  const group = control.closest("[data-group]");
  if (group) sendGroup(group);
  else send(control, control.name, control.type === "checkbox" ? { value: control.value, checked: control.checked } : control.value);
}

let isSliding = false;
document.addEventListener("change", ({ target }) => {
  if (target.dataset.place) upload(target);
  else if (target.name && target.type !== "range") sendControl(target);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches("button[name]")) sendControl(target);
  delete target.dataset.unsaved;
});
document.addEventListener("focusout", ({ target }) => delete target.dataset.edited);
document.addEventListener("input", ({ target }) => {
  isSliding = target.type === "range";
  if (isSliding) sendControl(target);
  if (target.matches("input[type=text], input[type=number]")) target.dataset.edited = "";
  if (target.tagName !== "TEXTAREA" || !hasStarted) return;
  useSource("lists");
  clearTimeout(typing);
  typing = setTimeout(send, PAUSE_IN_TYPING);
  showWhetherBusy();
});

// A browser can take minutes to paste many lines into these boxes, and no time to set them as the value.
document.addEventListener("paste", (event) => {
  const box = event.target;
  const pasted = event.clipboardData.getData("text");
  if (box.tagName !== "TEXTAREA" || pasted.length < LONG_PASTE) return;
  event.preventDefault();
  const text = box.value.slice(0, box.selectionStart) + pasted + box.value.slice(box.selectionEnd);
  const isTooLong = text.length > Number(box.dataset.most);
  box.value = isTooLong ? "" : text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  send();
  if (isTooLong) byId("lists-state").textContent = TOO_LONG;
});

// Only the source that is in use looks so. The lists keep their text, since it was typed.
function useSource(source) {
  if (source !== "example") byId("example").value = "";
  if (source !== "file") showFiles(byId("file-file"), []);
  for (const id of ["labels", "scores"]) byId(id).classList.toggle("unused", source === "file");
}

// After Back, the browser fills the controls as they were. So the server is told what they hold at the start.
let hasStarted = false;
const isShown = new Promise((resolve) => addEventListener("pageshow", () => setTimeout(resolve)));
Promise.all([address, isShown]).then(() => {
  hasStarted = true;
  typing = setTimeout(send);
  all("[data-group]").forEach(sendGroup);
  if (byId("example").value) sendControl(byId("example"));
});

// Files. A box for one is emptied before anything is uploaded, so that no earlier file can pass for a later one.
// A box for several gains them. After a problem, either kind is empty.

async function upload(box) {
  const files = [...box.files];
  const { place, most, tooLarge } = box.dataset;
  if (!files.length) return;
  // The same file can then be chosen again, once it has been mended.
  box.value = "";
  const uploaded = box.multiple ? [...(box.inUse ?? [])] : [];
  const attempt = (box.attempt = showFiles(box, [...uploaded], "Uploading…"));
  if (place === "file") useSource("file");
  await address;
  send(box, place, uploaded.map((file) => file.token));
  let problem = files.reduce((bytes, file) => bytes + file.size, 0) > Number(most) ? tooLarge : "";
  for (const file of files) {
    if (problem || box.attempt !== attempt) break;
    const to = `${await address}/${place}?name=${encodeURIComponent(file.name)}`;
    const response = await fetch(to, { method: "POST", body: file }).catch(() => null);
    const text = response ? await response.text() : "The file could not be sent.";
    if (response?.ok) uploaded.push({ name: file.name, token: text });
    else problem = text;
  }
  if (box.attempt !== attempt) return;
  showFiles(box, problem ? [] : uploaded, problem, Boolean(problem));
  send(box, place, problem ? [] : uploaded.map((file) => file.token));
}

function showFiles(box, files, text = "", isProblem = false) {
  const state = byId(`${box.dataset.place}-state`);
  state.classList.toggle("problem", isProblem);
  state.replaceChildren(text, ...files.map((file) => {
    const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "Remove", className: "btn btn-light btn-sm" });
    if (box.multiple) remove.ariaLabel = `Remove ${file.name}`;
    remove.onclick = () => {
      const rest = files.filter((other) => other !== file);
      showFiles(box, rest);
      if (box.dataset.place === "file") useSource("lists");
      send(box, box.dataset.place === "file" ? "file_removed" : box.dataset.place, rest.map((other) => other.token));
    };
    const line = document.createElement("div");
    line.append(`In use: ${file.name} `, remove);
    return line;
  }));
  box.attempt = null;
  box.inUse = files;
  return state.firstChild;
}

// A file that is dropped anywhere on a tab with one place for it goes there.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const boxes = (event.target.closest(".drop") ?? document.querySelector(".tab-pane.active")).querySelectorAll("[data-place]");
  if (boxes.length !== 1) return;
  if (event.dataTransfer.files.length > 1 && !boxes[0].multiple) {
    byId(`${boxes[0].dataset.place}-state`).prepend("Drop one file at a time here. ");
    return;
  }
  boxes[0].files = event.dataTransfer.files;
  upload(boxes[0]);
});

// What the server says

function showWhetherBusy() {
  byId("results").ariaBusy = isBusy || handled < lastChange || Boolean(typing) || Boolean(byId("file-file").attempt);
}

let hasUnsavedWork = false;
Shiny.addCustomMessageHandler("show", (message) => {
  handled = message.handled;
  const isLastWord = handled >= lastChange && !typing;
  if (message.address) greet(message.address);
  // Drawing a control anew would take the keyboard's place from it.
  const focused = document.activeElement?.id;
  for (const [id, html] of Object.entries(message.html)) byId(id).innerHTML = html;
  if (focused && document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
  for (const [id, text] of Object.entries(message.boxes ?? {})) {
    if (!("edited" in byId(id).dataset) && (isLastWord || byId(id).tagName !== "TEXTAREA")) byId(id).value = text;
  }
  if (message.slider) {
    const [stop, last] = message.slider;
    byId("slider").max = last;
    byId("slider").ariaValueText = message.boxes.threshold;
    // While the slider is being moved, an answer to an earlier place must not pull it back.
    if (isLastWord || !isSliding) byId("slider").value = stop;
  }
  if ("ready" in message) {
    byId("results").classList.toggle("ready", message.ready);
    byId("where").disabled = !message.has_table;
  }
  if (message.save && isLastWord) Object.assign(document.createElement("a"), { href: message.save, download: "" }).click();
  hasUnsavedWork = message.unsaved ?? hasUnsavedWork;
  isBusy = message.busy ?? isBusy;
  showWhetherBusy();
});

$(document).on("shiny:disconnected", () => {
  byId("gone").hidden = false;
  byId("progress").replaceChildren();
});

addEventListener("beforeunload", (event) => {
  const isWorking = document.querySelector("[data-unsaved], #progress p:not(.refusal)");
  if (byId("gone").hidden && (hasUnsavedWork || isWorking)) event.preventDefault();
});
