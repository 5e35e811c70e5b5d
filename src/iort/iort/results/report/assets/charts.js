// The plots along time: the whole fleet's, and one robot's.
const MOST_BANDS = 40;
const EVENT_LANES = 4;
const MARKER_PX = 9;
const WAYS = [
  ["uplink", palette.grades[3]],
  ["downlink", palette.cell_on],
];
const FROM_ZERO = { yaxis: { rangemode: "tozero" } };
const [AT_QOS, PARTLY_BELOW] = ["#22364d", "#7d4650"];

// The indices whose total over the run is largest, in their own order.
function largest(name, count) {
  const totals = Array.from({ length: count }, (_, index) =>
    frames.reduce((sum, frame) => sum + (at(name, frame, index) || 0), 0),
  );
  const ranked = [...totals.keys()].sort((a, b) => totals[b] - totals[a]);
  return ranked.slice(0, MOST_BANDS).sort((a, b) => a - b);
}
const shownRobots = largest("slots_below_qos", robots.length);
const shownLoads = field.load ? largest("load", run.loaded.length) : [];

function bandRow(title, names, edges_s, shares, more) {
  const trace = {
    type: "heatmap",
    x: edges_s,
    z: shares.map((band) => band.map((share) => (Number.isFinite(share) ? share : null))),
    text: names.map((name) => shares[0].map(() => plain(name))),
    hovertemplate: "%{text}: %{z:.0%} at %{x} s<extra></extra>",
    hoverongaps: false,
    zmin: 0,
    showscale: false,
    ygap: 1,
    ...more,
  };
  return { title, names, height_px: names.length * (names.length > 12 ? 13 : 20), traces: [trace] };
}

function qosRow(title, some, { edges_s, means }) {
  const starts = edges_s.slice(0, -1).map(frameAt);
  const shares = some.map((robot) =>
    means("slots_below_qos", robot).map((share, bin) =>
      share || present(starts[bin], robot) ? share : NaN,
    ),
  );
  const colorscale = [
    [0, AT_QOS],
    [1e-6, PARTLY_BELOW],
    [1, palette.below_qos],
  ];
  const keys = [
    ["never", AT_QOS],
    ["part of the time", PARTLY_BELOW],
    ["all the time", palette.below_qos],
  ];
  const names = some.map((robot) => run.robot[robot]);
  const row = bandRow(title, names, edges_s, shares, { name: "below QoS", zmax: 1, colorscale });
  return { ...row, keys, robots: some };
}

function causeRow({ edges_s, means }) {
  const traces = run.occurring_causes.map((cause) => {
    const { name, colour } = run.causes[cause];
    const stack = { stackgroup: "causes", fillcolor: colour, hoveron: "points" };
    const trace = steps(name, edges_s, means("slots_by_cause", cause), colour, stack);
    const [x, y] = [trace.x.slice(0, -1), trace.y.slice(0, -1)]; // a stack takes a gap for 0
    return { ...trace, x, y, line: { ...trace.line, width: 0 } };
  });
  const keys = traces.map((trace) => [trace.name, trace.fillcolor]);
  return lineRow("Robots below QoS, by cause", traces, { ...FROM_ZERO, keys, height_px: 90 });
}

function loadRow({ edges_s, means }) {
  if (!shownLoads.length) return [];
  const stops = [
    ["idle", palette.ground, 0],
    ["half", "#2f6fb0", 0.25],
    ["full", palette.grades[1], 0.5],
    ["overloaded", palette.below_qos, 0.501],
  ];
  const colorscale = [...stops.map(([, colour, z]) => [z, colour]), [1, palette.below_qos]];
  const some = shownLoads.length < run.loaded.length ? ` (the ${MOST_BANDS} busiest)` : "";
  const names = shownLoads.map((index) => run.loaded[index]);
  const shares = shownLoads.map((index) => means("load", index));
  const more = { name: "load", zmax: 2, colorscale };
  const row = bandRow(run.load_title + some, names, edges_s, shares, more);
  return [{ ...row, keys: stops.slice(0, rings ? 4 : 3) }];
}

function trafficRows({ edges_s, sums }) {
  const bothWays = (of) =>
    WAYS.map(([name, colour], way) => {
      const [lost, delayed] = [sums("fleet_lost_bps", way), sums("fleet_delayed_bits", way)];
      const values = sums("fleet_goodput_bps", way).map((sent, i) => of(sent, lost[i], delayed[i]));
      return steps(name, edges_s, values, colour);
    });
  const delays_ms = bothWays((sent, _, delayed) => (1000 * delayed) / sent);
  const losses = bothWays((sent, lost) => (100 * lost) / (sent + lost));
  return [
    ...lineRow("Mean delay, ms", delays_ms, FROM_ZERO),
    ...lineRow("Loss, %", losses, FROM_ZERO),
  ];
}

function countRows({ edges_s, sums }) {
  const counts = (name, total, colour) =>
    steps(name, edges_s, sums(total), colour, { fill: "tozeroy", fillcolor: colour });
  const look = { height_px: 45, yaxis: { rangemode: "nonnegative", nticks: 3 } };
  const name = shared ? "Roams" : "Handovers";
  const faults = [
    counts("late", "late", palette.grades[1]),
    counts("refused", "refused", palette.below_qos),
  ];
  const faulty = field.late.some(Boolean) || field.refused.some(Boolean);
  return [
    ...(rings ? [] : lineRow(name, [counts(name, "handovers", palette.handover)], look)),
    ...(faulty ? lineRow("Slots with no usable action", faults, look) : []),
  ];
}

// Each event is named in the first lane that has room. Of a crowd, the rest are named on hovering.
function eventRow(room_px) {
  const [from_s, to_s] = view.range_s;
  const freeFrom_px = Array(EVENT_LANES).fill(-Infinity);
  const shown = run.events.filter(({ time_s }) => from_s <= time_s && time_s <= to_s);
  const placed = shown.map(({ time_s, words }) => {
    const x_px = ((time_s - from_s) / (to_s - from_s)) * room_px;
    const leftward = x_px + textWidth(words) + MARKER_PX > room_px && x_px > room_px / 2;
    const text = shortened(words, (leftward ? x_px : room_px - x_px) - MARKER_PX);
    const width_px = textWidth(text) + 2 * MARKER_PX;
    const start_px = leftward ? x_px - width_px : x_px;
    const lane = freeFrom_px.findIndex((free_px) => free_px <= start_px);
    if (lane >= 0) freeFrom_px[lane] = start_px + width_px;
    return lane < 0 ? { lane: EVENT_LANES, text: "" } : { lane, text, leftward };
  });
  const lanes = Math.max(0, ...placed.map(({ lane }) => lane)) + 1;
  const colours = shown.map(({ failure, state }) =>
    failure ? palette.below_qos : state === "ok" ? palette.cell_on : palette.text,
  );
  const symbols = shown.map(({ failure }) => (failure ? "x" : "diamond"));
  const trace = {
    name: "events",
    x: shown.map(({ time_s }) => time_s),
    y: placed.map(({ lane }) => lane),
    text: placed.map(({ text }) => plain(text)),
    textposition: placed.map(({ leftward }) => (leftward ? "middle left" : "middle right")),
    textfont: { color: colours },
    hovertext: shown.map(({ words }) => plain(words)),
    hoverinfo: "text",
    mode: "markers+text",
    cliponaxis: false,
    marker: { symbol: symbols, color: colours, size: MARKER_PX },
  };
  const row = { title: "Events", names: Array(lanes).fill(""), height_px: 16 * lanes };
  return run.events.length ? [{ ...row, traces: [trace] }] : [];
}

function drawTimeline() {
  const bins = binsOf("timeline");
  const some = robots.length > MOST_BANDS ? ` (the ${MOST_BANDS} worst robots)` : "";
  const [qos, load] = [qosRow(`Below QoS${some}`, shownRobots, bins), loadRow(bins)];
  const names = [qos, ...load].flatMap((row) => row.names);
  const left_px = leftMargin("timeline", names);
  const rows = [
    ...eventRow(widthOf("timeline") - left_px - RIGHT_PX),
    qos,
    ...causeRow(bins),
    ...load,
    ...(shared ? trafficRows(bins) : []),
    ...countRows(bins),
  ];
  return drawRows("timeline", rows, left_px);
}

function drawSeries() {
  const { robot } = view;
  const edges_s = [...times_s, wholeRun_s[1]];
  const values = (name, shown, index = robot) =>
    frames.map((frame) => (present(frame, robot) ? shown(at(name, frame, index)) : NaN));
  const line = (title, name, shown, more) =>
    lineRow(title, [steps(title, edges_s, values(name, shown), palette.grades[3])], more);
  const bothWays = (title, name, factor) => {
    const of = (way) => values(name, (value) => value * factor, 2 * robot + way);
    const traces = WAYS.map(([words, colour], way) => steps(words, edges_s, of(way), colour));
    return lineRow(title, traces, FROM_ZERO);
  };
  const used = [...new Set(values("cell", Number))].filter(Number.isFinite).sort((a, b) => a - b);
  const names = rings ? [] : used.map((cell) => run.cell[cell] ?? "none");
  const traffic = shared
    ? [
        ...line("Level of its cell, dBm", "rssi_dbm", Number),
        ...bothWays("Goodput, Mbit/s", "goodput_bps", 1e-6),
        ...bothWays("Delay, ms", "delay_s", 1000),
        ...bothWays("Loss, %", "loss", 100),
      ]
    : line("Throughput, kbit/s", "throughput_bps", (bps) => bps / 1000, FROM_ZERO);
  const bands = { names, height_px: 14 * Math.max(2, names.length) };
  const rows = [
    { ...qosRow("Below QoS", [robot], binsOf("series")), names: [""], keys: [] },
    ...line("SINR, dB", "sinr", db),
    ...traffic,
    ...(rings ? line("Packets waiting", "queue_packets", Number, FROM_ZERO) : []),
    ...line("Power, dBm", "power_w", (power_w) => db(1000 * power_w)),
    ...(rings
      ? line("Ring", "subchannel", (ring) => ring + 1, { yaxis: { tickformat: "d" } })
      : line("Cell", "cell", (cell) => used.indexOf(cell), bands)),
  ];
  byId("series-robot").textContent = run.robot[robot];
  return drawRows("series", rows, leftMargin("series", names));
}
