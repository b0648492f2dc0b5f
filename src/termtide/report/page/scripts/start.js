// Starts the page, and answers the controls that stand all over it.

function showPartition(k) {
  for (const partition of document.querySelectorAll("[data-partition]")) {
    partition.hidden = partition.dataset.partition !== k;
  }
}

async function copyText(button) {
  await navigator.clipboard.writeText(byId(button.dataset.copy).innerText);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function markCurrentSection() {
  const passing = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const link = document.querySelector(`nav [href="#${target.id}"]`);
        link.ariaCurrent = String(isIntersecting);
      }
    },
    { rootMargin: "-30% 0px -69% 0px" },
  );
  document.querySelectorAll("main > section").forEach((section) => passing.observe(section));
}

async function start() {
  await unpack();
  addEventListener("click", (event) => {
    const control = event.target.closest?.("[data-subject], [data-save], [data-copy]");
    if (!control) return;
    event.preventDefault();
    if (control.dataset.save) saveFigure(control);
    else if (control.dataset.copy) copyText(control);
    else openSubject(control.dataset.subject, control.textContent);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== " " || !event.target.dataset?.subject) return;
    event.preventDefault();
    event.target.click();
  });
  addEventListener("change", ({ target }) => target.name === "k" && showPartition(target.value));
  markCurrentSection();
  drawLazily();
  if (byId("search")) {
    startCards();
    startPanel();
    startSearch();
  }
  document.body.dataset.ready = "";
}
