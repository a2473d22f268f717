// Conveniences only: every page works without this file.

const announce = (text) => { document.getElementById("announcer").textContent = text; };

async function copy(button) {
  const code = button.parentElement.querySelector("code");
  let done = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // Browsers offer that clipboard only over HTTPS and on loopback.
    getSelection().selectAllChildren(code);
    done = document.execCommand("copy");
  }
  button.textContent = done ? "Copied" : "Press Ctrl+C";
  announce(button.textContent);
  setTimeout(() => { button.textContent = "Copy"; }, 2000);
}

function collectFiles(input, list) {
  let files = [...input.files];

  function keep(wanted) {
    files = wanted;
    const transfer = new DataTransfer();
    for (const file of files) transfer.items.add(file);
    input.files = transfer.files;
    list.replaceChildren(...files.map(chip));
  }

  function chip(file) {
    const item = document.createElement("li");
    const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "×" });
    remove.setAttribute("aria-label", `Remove ${file.name}`);
    remove.addEventListener("click", () => {
      keep(files.filter((other) => other !== file));
      input.focus();
    });
    item.append(file.name, remove);
    return item;
  }

  const add = (more) => keep([...files, ...more]);
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  input.addEventListener("change", () => add(input.files));
  document.addEventListener("paste", ({ clipboardData }) => {
    // Office programs put a picture of the copied text beside the text.
    if (!clipboardData.getData("text/plain")) add(clipboardData.files);
  });
  document.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    add(event.dataTransfer.files);
  });
  // The Back button brings the files back, but not this list.
  addEventListener("pageshow", () => keep([...input.files]));
}

// Said before the upload, and not after it.
function problemWith(form) {
  const { text, files: { files } } = form.elements;
  const { maxBytes, maxFiles, empty } = form.dataset;
  const bytes = [...files].reduce((sum, file) => sum + file.size, new Blob([text.value]).size);
  if (!text.value.trim() && !files.length) return empty;
  if (files.length > Number(maxFiles)) return `The report has more than the limit of ${maxFiles} files.`;
  if (bytes > Number(maxBytes)) return `The report is larger than the limit of ${maxBytes / 2 ** 20} MB. Send the end of the log.`;
  return "";
}

function enhanceAsking(form) {
  const button = form.querySelector(".primary");
  const label = button.textContent;
  const problem = document.getElementById("problem");
  collectFiles(form.elements.files, document.getElementById("chosen"));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !button.disabled) form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    problem.textContent = problemWith(form);
    problem.hidden = !problem.textContent;
    if (problem.hidden) {
      button.textContent = "Reading…";
      button.disabled = true;
    } else {
      event.preventDefault();
      problem.scrollIntoView({ block: "nearest" });
    }
  });
  addEventListener("pageshow", () => Object.assign(button, { textContent: label, disabled: false }));
}

// The browser asks before a page with unsaved words is left.
function guardTyping(form) {
  form.addEventListener("input", () => { form.dataset.typed = "unsaved"; });
  form.addEventListener("submit", () => { form.dataset.typed = ""; });
  addEventListener("beforeunload", (event) => { if (form.dataset.typed) event.preventDefault(); });
}

document.querySelectorAll("form[data-typed]").forEach(guardTyping);
for (const element of document.querySelectorAll("[data-needs-script]")) element.hidden = false;
for (const button of document.querySelectorAll("[data-copy]")) button.addEventListener("click", () => copy(button));
document.querySelectorAll("form#ask").forEach(enhanceAsking);
