// Getting records in: dropped, chosen or fetched.

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((found, failed) => entry.file(found, failed))]];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise((found, failed) => reader.readEntries(found, failed))).length; ) {
    for (const each of some) files.push(...(await filesIn(each)));
  }
  return files;
}

// `files` are pairs of a path and a file. Without a project, they begin one.
async function upload(files) {
  files = files.filter(([path]) => !/(^|\/)\./.test(path));
  if (!files.length) return tell("problem", "There is no file in that.");
  const [name] = files[0][0].split("/");
  const id = here().id || (await post("create", { name: name === files[0][0] ? name.replace(/\.[^.]*$/, "") : name }));
  const names = new Set();
  go("records", {}, id);
  try {
    for (const [place, [name, body]] of files.entries()) {
      const sent = request(`${id}/upload?${new URLSearchParams({ name })}`, { method: "PUT", body });
      names.add(await (await during(`Copying file ${amount(place + 1)} of ${amount(files.length)}`, sent)).json());
    }
  } finally {
    if (names.size) await post(`${id}/add`, { names: [...names] });
  }
}

// A browser would leave the app to show a file that is dropped beside its mark.
function takeDrops(window) {
  const listen = (name, handle) => window.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    handle?.(event.dataTransfer);
  });
  listen("dragover");
  listen("dragleave");
  listen("drop", async ({ items }) => {
    const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    await upload((await Promise.all(entries.map(filesIn))).flat());
  });
}

function startUploads() {
  takeDrops(window);
  for (const input of all(".drop input")) {
    input.onchange = async () => {
      const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
      input.value = "";
      await upload(files);
    };
  }
  byId("harvest").onsubmit = async (event) => {
    event.preventDefault();
    await post(own("harvest"), Object.fromEntries(new FormData(event.target)));
  };
}
