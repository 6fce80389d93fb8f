// A form with data-fills="ID" refreshes that part of the page as it is typed in.

const PAUSE_MS = 120;

for (const form of document.querySelectorAll("form[data-fills]")) {
  const id = form.dataset.fills;
  let timer, latest;

  const refresh = async () => {
    const url = new URL(location.pathname, location.href);
    url.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    latest?.abort();
    const { signal } = (latest = new AbortController());
    let fresh;
    try {
      const page = await (await fetch(url, { signal })).text();
      fresh = new DOMParser().parseFromString(page, "text/html").getElementById(id);
    } catch {
      if (signal.aborted) return;
    }
    if (!fresh) return location.assign(url); // which shows what is wrong, such as an expired sign-in
    document.getElementById(id).replaceWith(fresh);
    document.getElementById(`${id}-status`).textContent = fresh.querySelector("[data-summary]").textContent;
    history.replaceState(null, "", url);
  };

  const soon = (event) => {
    if (event.type === "submit") event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(refresh, PAUSE_MS);
  };
  form.addEventListener("input", soon);
  form.addEventListener("submit", soon);
}
