// Fetches the planner's result, which takes longer than a page should.

const plan = document.getElementById("plan");
try {
  const response = await fetch(plan.dataset.url, { redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  plan.innerHTML = await response.text();
} catch {
  plan.replaceChildren(document.getElementById("plan-failed").content);
}
