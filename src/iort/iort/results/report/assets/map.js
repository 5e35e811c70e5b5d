// The site from above: the replay and its legend.
const TRAIL_S = rings ? 12 : 40;
const TRAIL_POINTS = 12;
const HANDOVER_SHOWN_S = 0.7;
const MOST_LABELS = 150;
const NARROW_PX = 500; // a narrower map has smaller marks, and a tenth of the names
const MARK_PX = robots.length > 200 ? 4 : robots.length > 30 ? 7 : 10;
const PICK_PX = 24;
const SITE_BOUNDS_M = [0, 1].map((way) => {
  const along_m = run.site.outline_m.map((place) => place[way]);
  return [Math.min(...along_m), Math.max(...along_m)];
});
const [SITE_WIDTH_M, SITE_HEIGHT_M] = SITE_BOUNDS_M.map(([low, high]) => high - low);
const siteZooms = { map: 0, coverage: 0 }; // Plotly keeps a plot's zoom until its number changes

const coordinates = (places) => ({
  x: places.map((p) => p?.[0] ?? null),
  y: places.map((p) => p?.[1] ?? null),
});
const lines = (paths, line, more) => ({
  ...coordinates(paths.flatMap((path) => [...path, null])),
  mode: "lines",
  hoverinfo: "skip",
  line,
  ...more,
});
const areas = (outlines, fillcolor) => lines(outlines, { width: 0 }, { fill: "toself", fillcolor });
const marks = (places, marker, more) => ({
  ...coordinates(places),
  mode: "markers",
  hoverinfo: "skip",
  marker,
  ...more,
});
const labelled = (text, color, textposition) => ({
  mode: "markers+text",
  text: text.map(plain),
  textposition,
  textfont: { color, size: 11 },
});

function siteLayout(id, right_px) {
  const margin = { l: 48, r: right_px, t: 6, b: 38, autoexpand: false };
  const spare_m = Math.max(SITE_WIDTH_M, SITE_HEIGHT_M) / 25;
  const [xaxis, yaxis] = SITE_BOUNDS_M.map(([low, high], way) => {
    const range = [low - spare_m, high + spare_m];
    return axis(`${"xy"[way]}, m`, { showgrid: false, range, constrain: "domain" });
  });
  const aspect = (SITE_HEIGHT_M + 2 * spare_m) / (SITE_WIDTH_M + 2 * spare_m);
  const tall_px = Math.min(540, Math.max(120, (widthOf(id) - margin.l - margin.r) * aspect));
  const height = Math.round(tall_px) + margin.t + margin.b;
  const uirevision = `${siteZooms[id]}`;
  return { height, margin, xaxis, yaxis: { ...yaxis, scaleanchor: "x" }, uirevision };
}

// The cells that serve, those that are idle, and those that are down.
function cellMarks(cells, serves, colour, size, named) {
  const all = [...cells.keys()];
  const kinds = [
    [all.filter((cell) => cells[cell].up && serves(cell)), "hexagon", colour, ""],
    [all.filter((cell) => cells[cell].up && !serves(cell)), "hexagon-open", palette.cell_off, ""],
    [all.filter((cell) => !cells[cell].up), "x", palette.below_qos, " (down)"],
  ];
  return kinds.map(([own, symbol, color, state]) => {
    const names = own.map((cell) => run.cell[cell] + state);
    const line = { width: symbol === "hexagon-open" ? 2 : 1, color: palette.background };
    return marks(
      own.map((cell) => cells[cell].place),
      { symbol, color, size, line },
      {
        hoverinfo: "text",
        hovertext: names.map(plain),
        ...(named || state ? labelled(names, color, "bottom center") : {}),
      },
    );
  });
}

function ringAreas(frame) {
  const edges = run.site.ring_edges_m;
  const shaded = edges
    .slice(1)
    .map((edge, ring) => areas([edge], palette.loads[at("ring_load", frame, ring)]));
  return [...shaded.reverse(), lines(edges, { color: palette.background, width: 1 })];
}

function trail(frame, robot) {
  const step = Math.max(1, Math.round(TRAIL_S / TRAIL_POINTS / (run.stride * run.slot_s)));
  const points = Math.min(TRAIL_POINTS, Math.floor(TRAIL_S / (step * run.stride * run.slot_s)));
  return Array.from({ length: points + 1 }, (_, back) =>
    position(Math.max(0, frame - back * step), robot),
  );
}

function justLeft(frame, robot, cellsNow) {
  const cell = at("cell", frame, robot);
  for (
    let past = frame - 1;
    cell >= 0 && times_s[frame] - times_s[past + 1] < HANDOVER_SHOWN_S && past >= 0;
    past--
  ) {
    const before = at("cell", past, robot);
    if (before >= 0 && before !== cell) return [[position(frame, robot), cellsNow[before].place]];
  }
  return [];
}

// Clockwise from the north, round each cell, for the share of its air that is in use.
function loadArcs(frame, cellsNow) {
  if (!field.cell_load) return [];
  const radius = (Math.max(SITE_WIDTH_M, SITE_HEIGHT_M) * MARK_PX) / 300;
  return cellsNow.map(({ place }, cell) => {
    const turn = 2 * Math.PI * (at("cell_load", frame, cell) || 0);
    return Array.from({ length: 21 }, (_, step) => [
      place[0] + radius * Math.sin((turn * step) / 20),
      place[1] + radius * Math.cos((turn * step) / 20),
    ]);
  });
}

function drawMap() {
  const { frame, robot: picked } = view;
  const narrow = widthOf("map") < NARROW_PX;
  const mark_px = narrow ? 0.7 * MARK_PX : MARK_PX;
  const here = robots.filter((robot) => present(frame, robot));
  const place = (robot) => position(frame, robot);
  const cellsNow = cellsAt(frame);
  const served = here.filter((robot) => at("cell", frame, robot) >= 0);
  const graded = (fleet, grade) => fleet.filter((robot) => at("grade", frame, robot) === grade);
  const link = (robot) => [place(robot), cellsNow[at("cell", frame, robot)].place];
  const on = new Set(served.map((robot) => at("cell", frame, robot)));
  const below = graded(here, 0);
  const goals = field.goal_m ? here.map((robot) => vector("goal_m", 2, frame, robot)) : [];
  const crowded = (marked) => marked.length > MOST_LABELS / (narrow ? 10 : 1);
  const cellsNamed = !crowded(run.cell);
  const names = here.map((robot) => (crowded(here) && robot !== picked ? "" : run.label[robot]));
  const traces = [
    areas([run.site.outline_m], palette.ground),
    ...ringAreas(frame),
    areas(run.site.obstacles_m, palette.obstacle),
    lines(
      (here.length > MOST_LABELS ? [picked] : here).map((robot) => trail(frame, robot)),
      { color: palette.trail, width: 1 },
    ),
    marks(goals, {
      symbol: "diamond-open",
      color: palette.goal,
      size: 0.8 * mark_px,
      line: { width: 1.5 },
    }),
    lines(goals.length ? [[place(picked), vector("goal_m", 2, frame, picked)]] : [], {
      color: palette.goal,
      width: 1,
      dash: "dot",
    }),
    lines(
      served.flatMap((robot) => justLeft(frame, robot, cellsNow)),
      { color: palette.handover, width: 1.2, dash: "dot" },
    ),
    ...palette.grades.map((color, grade) =>
      lines(graded(served, grade).map(link), {
        color,
        width: mark_px / (rings ? 7 : 4),
        dash: grade ? "solid" : "dash",
      }),
    ),
    lines(loadArcs(frame, cellsNow), { color: palette.cell_load, width: 3 }),
    ...cellMarks(cellsNow, (cell) => on.has(cell), palette.cell_on, 1.8 * mark_px, cellsNamed),
    marks(below.map(place), {
      symbol: "circle-open",
      color: palette.below_qos,
      size: 2 * mark_px,
      line: { width: 2.5 },
    }),
    marks([place(picked)], { symbol: "square-open", color: palette.text, size: 2.6 * mark_px }),
    marks(
      here.map(place),
      {
        color: palette.robot,
        size: mark_px,
        symbol: here.map((robot) => (run.kind[robot] === "drone" ? "x" : "circle")),
      },
      {
        name: "robots",
        hoverinfo: "text",
        hovertext: here.map((robot) => plain(run.robot[robot])),
        ...labelled(names, palette.text, "top center"),
      },
    ),
  ];
  const lit = rings ? "" : `, ${on.size} of ${run.cell.length} cells ${shared ? "in use" : "on"}`;
  byId("status").textContent =
    `${here.length - below.length} of ${here.length} robots at QoS${lit}`;
  return plot("map", traces, siteLayout("map", 8));
}

// The robot that is nearest to a press, if any is near.
function chosenOnMap({ clientX, clientY }) {
  const box = byId("map").querySelector(".nsewdrag").getBoundingClientRect();
  const { xaxis, yaxis } = byId("map").layout;
  const share = (value, { range: [low, high] }) => (value - low) / (high - low);
  const distances_px = robots.map((robot) => {
    const [x_m, y_m] = position(view.frame, robot);
    const across_px = box.left + share(x_m, xaxis) * box.width - clientX;
    return Math.hypot(across_px, box.bottom - share(y_m, yaxis) * box.height - clientY);
  });
  const robot = distances_px.indexOf(Math.min(...distances_px.filter((each) => each < PICK_PX)));
  return robot < 0 ? {} : { robot };
}

function drawLegend() {
  const glyphs = {
    line: "━━",
    dashes: "╍╍",
    disc: "●",
    hoop: "◯",
    hexagon: "⬢",
    frame: "⬡",
    rotors: "✖",
    cross: "✖",
    diamond: "◇",
    area: "██",
  };
  if (run.cell_changes.some(([, , , , up]) => !up)) {
    run.legend.Cells.push({ symbol: "cross", colour: palette.below_qos, meaning: "down" });
  }
  for (const [heading, keys] of Object.entries(run.legend)) {
    const group = element("div", "", byId("legend"));
    element("h2", heading, group);
    for (const { symbol, colour, meaning } of keys) {
      const line = element("p", "", group);
      element("i", glyphs[symbol], line).style.color = colour;
      line.append(meaning);
    }
  }
}
