// Not a module: it must run before the first paint, or the other theme would flash.
{
  const apply = () => {
    try {
      document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
    } catch {
      // Where storage is forbidden, the system's theme stands.
    }
  };
  apply();
  addEventListener("storage", ({ key }) => key === "theme" && apply());
}
