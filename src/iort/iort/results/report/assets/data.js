// The run's arrays, each flat as [frame, ...], and what the reader is looking at.
"use strict";
const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);
const { palette, times_s } = run;

function unpacked({ kind, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new { i1: Int8Array, i2: Int16Array, f4: Float32Array }[kind](bytes.buffer);
}

const field = Object.fromEntries(Object.entries(run.frames).map(([k, v]) => [k, unpacked(v)]));
const robots = [...run.robot.keys()];
const frames = [...times_s.keys()];
const rings = Math.max(0, run.site.ring_edges_m.length - 1);
const shared = "deadline_s" in run.limits;
const wholeRun_s = [times_s[0], times_s.at(-1) + field.slots.at(-1) * run.slot_s];

const view = { frame: 0, robot: 0, range_s: wholeRun_s };

// It is NaN for what the run did not record or measure.
const at = (name, frame, index = 0) =>
  field[name]?.[(frame * field[name].length) / frames.length + index] ?? NaN;
const vector = (name, size, frame, robot) =>
  Array.from({ length: size }, (_, part) => at(name, frame, robot * size + part));
const position = (frame, robot) => vector("position_m", 3, frame, robot);
const present = (frame, robot) => !isNaN(at("position_m", frame, 3 * robot));

function frameAt(time_s) {
  const frame = times_s.findLastIndex((each) => each <= time_s);
  return Math.max(0, frame);
}

// The cells as events and their carriers have left them by a frame.
function cellsAt(frame, time_s = times_s[frame]) {
  const cells = run.site.cell_m.map((place, cell) => ({
    place,
    up: true,
    backhaul: run.limits.backhaul_bps_hz?.[cell],
  }));
  for (const [changed_s, cell, x_m, y_m, up, backhaul] of run.cell_changes) {
    if (changed_s <= time_s) cells[cell] = { place: [x_m, y_m], up, backhaul };
  }
  for (const [cell, robot] of run.cell_carriers) {
    if (present(frame, robot)) cells[cell].place = position(frame, robot).slice(0, 2);
  }
  return cells;
}

const db = (ratio) => (ratio > 0 ? 10 * Math.log10(ratio) : NaN);
const percent = (share) => `${Math.round(100 * share)} %`;
const clockAt = (frame) => `${times_s[frame].toFixed(run.decimals)} s`;

function element(name, text, parent) {
  return parent.appendChild(Object.assign(document.createElement(name), { textContent: text }));
}
