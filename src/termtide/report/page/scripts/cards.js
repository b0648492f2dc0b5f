// The small curves on the cards of topics.

// In a square of side 100, with the peak at its top and the burst shaded.
function drawSpark(svg, { steps, value }, { start, end }) {
  const times = periods().map(({ time }) => time);
  const half = times.length > 1 ? (times.at(-1) - times[0]) / (times.length - 1) / 2 : 0.5;
  const across = (time) => (100 * (time - times[0] + half)) / (times.at(-1) - times[0] + 2 * half);
  const top = Math.max(...steps, 1);
  const points = times.flatMap((time, at) => (value[at] === null ? [] : `${across(time)},${100 - (96 * steps[at]) / top}`));
  svg.querySelector("polyline").setAttribute("points", points.join(" "));
  if (start === null) return;
  const [from, to] = [start, end].map((label) => periods().find(({ period }) => period === label).time);
  svg.querySelector("rect").setAttribute("x", across(from - half));
  svg.querySelector("rect").setAttribute("width", across(to + half) - across(from - half));
}

function startCards() {
  for (const svg of document.querySelectorAll(".spark")) {
    drawSpark(svg, topics()[svg.dataset.topic - 1], groupsById().get(`topic:${svg.dataset.topic}`));
  }
}
