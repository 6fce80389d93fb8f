// Draws each chart of a report, and fills the table that can stand in for it.

const { times, labels, charts } = JSON.parse(document.getElementById("plots").textContent);
const language = document.documentElement.lang;
const step = times[1] - times[0];
const HOUR = 3600;
const HEIGHT = 170;
const DASHES = [[], [5, 3], [2, 3]]; // so that colour is not all that tells the lines apart
const compact = new Intl.NumberFormat(language, { notation: "compact", maximumSignificantDigits: 3 });
const tickParts = step === HOUR ? { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } : { day: "numeric", month: "short" };
const tick = new Intl.DateTimeFormat(language, { timeZone: "UTC", ...tickParts });

// A canvas cannot read the theme's variables, so an element works them out.
function colour(token) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function figure(chart) {
  const format = new Intl.NumberFormat(language, { minimumFractionDigits: chart.places, maximumFractionDigits: chart.places });
  return (value) => (value === null ? "–" : format.format(value));
}

function timeTicks(plot) {
  const unit = step === HOUR ? HOUR : 24 * HOUR;
  const whole = times.filter((time) => time % unit === 0);
  const every = Math.ceil(whole.length / Math.max(plot.width / 80, 1));
  return whole.filter((_, at) => at % every === 0);
}

function draw(chart, box) {
  const shown = figure(chart);
  const axis = { stroke: colour("text-muted"), font: `11px ${getComputedStyle(box).fontFamily}`, ticks: { show: false } };
  const lines = chart.series.map(({ label, tone }, at) => ({
    label,
    stroke: colour(tone),
    width: 1.5,
    dash: DASHES[at].map((length) => length * devicePixelRatio),
    value: (_, value, __, index) => (index === null ? "" : shown(value)),
    points: { show: !chart.bars, size: 3, fill: colour(tone), filter: (plot, series) => loneIndexes(plot.data[series]) },
    ...(chart.bars && { paths: uPlot.paths.bars({ size: [0.7] }), fill: colour(tone), width: 0 }),
  }));
  const options = {
    width: box.clientWidth,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false }, sync: { key: "report" } },
    scales: {
      x: { time: false, range: [times[0] - step / 2, times.at(-1) + step / 2] },
      y: { range: (_, __, highest) => [0, Math.max(highest * 1.1, 1)] },
    },
    axes: [
      { ...axis, size: 26, grid: { show: false }, splits: timeTicks, values: (_, ticks) => ticks.map((time) => tick.format(time * 1000)) },
      {
        ...axis,
        size: 44,
        grid: { stroke: colour("border"), width: 1 },
        values: (_, ticks) => ticks.map((value) => (chart.places || Number.isInteger(value) ? compact.format(value) : "")),
      },
    ],
    series: [{ label: " ", value: (_, __, ___, index) => labels[index] ?? "" }, ...lines],
  };
  return new uPlot(options, [times, ...chart.series.map(({ values }) => values)], box);
}

// A value between two gaps has no line to lie on.
function loneIndexes(values) {
  return [...values.keys()].filter((at) => values[at] !== null && (values[at - 1] ?? values[at + 1] ?? null) === null);
}

function fill(body, chart) {
  const shown = figure(chart);
  labels.forEach((label, at) => {
    const row = body.insertRow(0);
    row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: label }));
    for (const { values } of chart.series) Object.assign(row.insertCell(), { className: "number", textContent: shown(values[at]) });
  });
}

document.querySelectorAll(".chart").forEach((card, at) => {
  const chart = charts[at];
  const [button, box, table] = ["button", ".plot", ".table"].map((selector) => card.querySelector(selector));
  let plot = draw(chart, box);
  new ResizeObserver(() => box.clientWidth && plot.setSize({ width: box.clientWidth, height: HEIGHT })).observe(box);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    plot.destroy();
    plot = draw(chart, box);
  });
  fill(table.querySelector("tbody"), chart);
  button.addEventListener("click", () => {
    box.hidden = !box.hidden;
    table.hidden = !box.hidden;
    button.setAttribute("aria-pressed", box.hidden);
  });
});
