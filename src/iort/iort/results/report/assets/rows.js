// Rows of plots that share one time axis. A row has a title, perhaps keys to its colours, a height
// and traces. One with `names` has a band for each name, from the top, and the others have values.
const TITLE_PX = 12;
const TITLE_LINE_PX = 16;
const TITLE_GAP_PX = 5;
const ROW_GAP_PX = 10;
const TICK_GAP_PX = 10;
const RIGHT_PX = 12;
const BOTTOM_PX = 38;
const COLUMN_PX = 3; // the least width of a bin, so that no outage falls between pixels
const rowPlaces = {}; // by plot: each row with its top, in pixels

// The frames in view, in groups that are wide enough to see. `sums` gives a total for each group.
function binsOf(id) {
  const [first, last] = view.range_s.map(frameAt);
  const size = Math.ceil(((last - first + 1) * COLUMN_PX) / widthOf(id));
  const starts = frames.slice(first, last + 1).filter((frame) => (frame - first) % size === 0);
  const sums = (name, index) =>
    starts.map((start) => {
      let sum = 0;
      for (let frame = start; frame < Math.min(start + size, frames.length); frame++) {
        sum += at(name, frame, index);
      }
      return sum;
    });
  const slots = sums("slots");
  const edges_s = [...starts, starts.at(-1) + size].map((frame) => times_s[frame] ?? wholeRun_s[1]);
  const means = (name, index) => sums(name, index).map((sum, bin) => sum / slots[bin]);
  return { edges_s, sums, means };
}

// `edges_s` has one more entry than `values`, since each holds until the next edge. The last value
// before a gap is repeated at that edge, or else one that stands alone would not be drawn.
function steps(name, edges_s, values, color, more) {
  const [x, y] = [[], []];
  edges_s.forEach((edge_s, index) => {
    const known = Number.isFinite(values[index]);
    if (!known && !Number.isFinite(values[index - 1])) return;
    x.push(...(known ? [edge_s] : [edge_s, edge_s]));
    y.push(...(known ? [values[index]] : [values[index - 1], null]));
  });
  const hovertemplate = `${plain(name)}: %{y:.3~r} at %{x} s<extra></extra>`;
  const line = { color, width: 1.2, shape: "hv" };
  return { name, x, y, mode: "lines", line, hovertemplate, ...more };
}

// Leaves out the traces that hold no value, as those of a real radio may.
function lineRow(title, traces, more) {
  const drawn = traces.filter((trace) => trace.y.length);
  const keys = traces.length > 1 ? drawn.map((trace) => [trace.name, trace.line.color]) : [];
  return drawn.length ? [{ title, keys, height_px: 70, traces: drawn, ...more }] : [];
}

function titleLines({ title, keys = [] }, room_px) {
  const words = title.split(" ").map((word) => [word, plain(word)]);
  for (const [name, colour] of keys) {
    words.push([`  ■ ${name}`, ` <span style="color:${colour}">■</span> ${plain(name)}`]);
  }
  const lines = [];
  let used_px = Infinity;
  for (const [text, markup] of words) {
    const width_px = textWidth(`${text} `, TITLE_PX);
    if (used_px + width_px > room_px) used_px = 0;
    if (!used_px) lines.push("");
    lines[lines.length - 1] += `${markup} `;
    used_px += width_px;
  }
  return lines;
}

function leftMargin(id, names) {
  const widest_px = Math.max(...names.map((name) => textWidth(name)));
  return Math.round(Math.max(40, Math.min(widest_px + TICK_GAP_PX + 1, 0.28 * widthOf(id))));
}

function rowAxis({ names, yaxis }, left_px) {
  const bands = names && {
    tickvals: [...names.keys()],
    ticktext: names.map((name) => plain(shortened(name, left_px - TICK_GAP_PX))),
    range: [names.length - 0.5, -0.5],
    showgrid: false,
  };
  return axis("", { fixedrange: true, nticks: 4, ...bands, ...yaxis });
}

function drawRows(id, rows, left_px) {
  let used_px = 0;
  rowPlaces[id] = rows.map((row) => {
    const title = titleLines(row, widthOf(id));
    const top_px = used_px + title.length * TITLE_LINE_PX + TITLE_GAP_PX;
    used_px = top_px + row.height_px + ROW_GAP_PX;
    return { ...row, title, top_px };
  });
  const fromBottom = (down_px) => 1 - down_px / used_px;
  const layout = {
    height: used_px + BOTTOM_PX,
    margin: { l: left_px, r: RIGHT_PX, t: 0, b: BOTTOM_PX, autoexpand: false },
    xaxis: axis("time, s", { range: [...view.range_s], anchor: "free", position: 0 }),
    annotations: rowPlaces[id].map(({ title, top_px }) => ({
      text: title.join("<br>"),
      font: { color: palette.text, size: TITLE_PX },
      align: "left",
      showarrow: false,
      ...{ xref: "paper", x: 0, xanchor: "left", xshift: -left_px },
      ...{ yref: "paper", y: fromBottom(top_px - TITLE_GAP_PX), yanchor: "bottom" },
    })),
  };
  const traces = rowPlaces[id].flatMap((row, index) => {
    const number = index ? index + 1 : "";
    const domain = [fromBottom(row.top_px + row.height_px), fromBottom(row.top_px)];
    layout[`yaxis${number}`] = { ...rowAxis(row, left_px), domain };
    return row.traces.map((trace) => ({ ...trace, yaxis: `y${number}` }));
  });
  return plot(id, traces, layout);
}

// The frame under a press, and the robot if the press is on that robot's band.
function chosenInRows(id, { clientX, clientY }) {
  const { left, top } = byId(id).getBoundingClientRect();
  const { width, margin } = byId(id).layout;
  const [from_s, to_s] = view.range_s;
  const share = (clientX - left - margin.l) / (width - margin.l - margin.r);
  const chosen = share < 0 ? {} : { frame: frameAt(from_s + share * (to_s - from_s)) };
  for (const { top_px, height_px, robots = [] } of rowPlaces[id]) {
    const robot = robots[Math.floor(((clientY - top - top_px) / height_px) * robots.length)];
    if (robot !== undefined) chosen.robot = robot;
  }
  return chosen;
}

function placeCursor(id) {
  const { width, margin } = byId(id).layout;
  const [from_s, to_s] = view.range_s;
  const share = (times_s[view.frame] - from_s) / (to_s - from_s);
  const cursor = byId(id).nextElementSibling;
  cursor.hidden = share < 0 || share > 1;
  cursor.style.left = `${margin.l + share * (width - margin.l - margin.r)}px`;
}
