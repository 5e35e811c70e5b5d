// Ties the controls, the links and the clicks to the view, and redraws what has changed in it.
const PLAYED_IN_S = 30; // a long run plays faster than life
const ZOOM_STEP = 4;
const [slider, chooser] = [byId("slider"), byId("robot")];
const CHARTS = ["timeline", "series"];
const drawnFor = {}; // by plot: the part of the view that it shows
let player = null;

function show(changes = {}) {
  const { frame, robot, range_s } = Object.assign(view, changes);
  const plots = {
    map: [drawMap, frame, robot, siteZooms.map],
    coverage: [drawCoverage, coverageAt(frame), siteZooms.coverage],
    timeline: [drawTimeline, range_s],
    series: [drawSeries, range_s, robot],
  };
  const drawn = Object.entries(plots).map(([id, [draw, ...shown]]) => {
    const before = drawnFor[id];
    drawnFor[id] = `${shown} ${widthOf(id)}`;
    return drawnFor[id] !== before && draw();
  });
  slider.value = frame;
  chooser.selectedIndex = robot;
  byId("clock").value = clockAt(frame);
  byId("zoom-out").disabled = range_s === wholeRun_s;
  const panel = byId("finding").parentElement; // during play it never shrinks, or the page shakes
  panel.style.minHeight = player ? `${panel.offsetHeight}px` : "";
  explain(frame, robot);
  CHARTS.forEach(placeCursor);
  return Promise.all(drawn);
}

function pause() {
  clearInterval(player);
  player = null;
  byId("play").textContent = "Play";
}

function play() {
  const from_s = view.frame === frames.at(-1) ? times_s[0] : times_s[view.frame];
  const speed = Math.max(1, (wholeRun_s[1] - wholeRun_s[0]) / PLAYED_IN_S);
  const started_ms = performance.now();
  byId("play").textContent = "Pause";
  player = setInterval(() => {
    show({ frame: frameAt(from_s + ((performance.now() - started_ms) / 1000) * speed) });
    if (view.frame === frames.at(-1)) pause();
  }, 100);
}

// The range is kept inside the run, and at least a few frames long.
function zoomTo(middle_s, length_s) {
  const [start_s, end_s] = wholeRun_s;
  const half_s = Math.max(length_s, 4 * run.stride * run.slot_s) / 2;
  const centre_s = Math.min(Math.max(middle_s, start_s + half_s), end_s - half_s);
  const whole = 2 * half_s >= end_s - start_s;
  return show({ range_s: whole ? wholeRun_s : [centre_s - half_s, centre_s + half_s] });
}

// A moment's address is "#t=12.5&robot=name". Returns what it changes in the view, if it is one.
function momentIn(hash) {
  const asked = new URLSearchParams(hash.slice(1));
  if (!asked.has("t")) return null;
  const frame = times_s.findIndex((time_s) => time_s >= Number(asked.get("t")));
  const robot = run.robot.indexOf(asked.get("robot"));
  return { frame: frame < 0 ? frames.at(-1) : frame, ...(robot < 0 ? {} : { robot }) };
}

function goTo(hash) {
  const moment = momentIn(hash);
  if (!moment) return;
  pause();
  show(moment);
  byId("replay").scrollIntoView();
}

function listen() {
  slider.oninput = () => {
    pause();
    show({ frame: slider.valueAsNumber });
  };
  chooser.onchange = () => show({ robot: chooser.selectedIndex });
  byId("play").onclick = () => (player ? pause() : play());
  byId("zoom-in").onclick = () =>
    zoomTo(times_s[view.frame], (view.range_s[1] - view.range_s[0]) / ZOOM_STEP);
  byId("zoom-out").onclick = () => show({ range_s: wholeRun_s });
  for (const button of document.querySelectorAll("[data-save]")) {
    button.onclick = () => savePicture(button.dataset.save);
  }
  onClick("map", chosenOnMap, () => siteZooms.map++);
  onClick("coverage", () => ({}), () => siteZooms.coverage++);
  for (const id of CHARTS) {
    byId(id).addEventListener("mousedown", pause, true);
    onClick(id, (press) => chosenInRows(id, press), () => (view.range_s = wholeRun_s));
    byId(id).on("plotly_relayout", () => {
      const [from_s, to_s] = byId(id).layout.xaxis.range;
      drawnFor[id] = null; // it has moved by itself, perhaps out of the run
      zoomTo((from_s + to_s) / 2, to_s - from_s);
    });
  }
  // A link to the address that the page already has raises no "hashchange".
  addEventListener("click", ({ target }) => target.hash === location.hash && goTo(location.hash));
  addEventListener("hashchange", () => goTo(location.hash));
  new ResizeObserver(() => requestAnimationFrame(() => show())).observe(document.body);
}

async function start() {
  slider.max = frames.at(-1);
  for (const name of run.robot) element("option", name, chooser);
  if (run.stride > 1) {
    byId("thinning").textContent =
      `The replay shows one slot in ${run.stride}. The fleet's plots and the causes count all.`;
  }
  drawLegend();
  const [longest] = run.outages;
  const first = longest ? frameAt(longest.time_s) : Math.floor(frames.length / 2);
  await show({ frame: first, robot: longest?.robot ?? 0, ...momentIn(location.hash) });
  listen();
  goTo(location.hash);
  document.body.dataset.ready = "true";
}

start();
