// One robot's link in one slot: its cause, if it is below QoS, and the terms behind that.
const inDb = (ratio, unit = "dB") => `${db(ratio).toFixed(1)} ${unit}`;
const inDbm = (power_w) => inDb(power_w * 1000, "dBm");
const inMw = (power_w) => `${Number((power_w * 1000).toPrecision(3))} mW`;

// A run records only the terms that its scenario has, and a real radio measures only some.
const measured = (words) => !/\bNaN /.test(words);

function interference(frame, robot) {
  const other = at("interferer", frame, robot);
  if (other < 0) return [["Interference", "none"]];
  const total_w = at("interference_w", frame, robot);
  const source = rings
    ? `${run.robot[other]}, in the same ring`
    : `${run.cell[at("cell", frame, other)]} sending to ${run.robot[other]}`;
  const share = at("interferer_w", frame, robot) / total_w; // not in a replay rebuilt from rows
  return [
    ["Interference", inDbm(total_w)],
    ["...raises the noise by", inDb(1 + total_w / run.limits.noise_w)],
    ["Caused by", Number.isNaN(share) ? source : `${source} (${percent(share)} of it)`],
  ];
}

function channel(link) {
  return [
    ["Path loss", inDb(1 / link("path_gain"))],
    ["...from walls and ruins", `${link("wall_loss_db").toFixed(1)} dB`],
    ["...from shadowing", `${link("shadowing_db").toFixed(1)} dB`],
    ["Fading", `${link("fading") < 1 ? "" : "+"}${inDb(link("fading"))}`],
  ];
}

function reception(frame, robot, link) {
  return [
    ...interference(frame, robot),
    ["Noise", inDbm(run.limits.noise_w)],
    ["SINR", link("sinr") > 0 ? inDb(link("sinr")) : "no signal"],
  ];
}

const throughput = (link) => ["Throughput", `${(link("throughput_bps") / 1000).toFixed(1)} kbit/s`];

function explainDownlink(frame, robot, link) {
  const cell = link("cell");
  if (cell < 0 || !(link("power_w") > 0)) {
    const best = link("path_gain") > 0 ? inDb(1 / link("path_gain")) : "it hears no cell";
    return [["Path loss to its best cell", best]];
  }
  const need = run.limits.qos_bps_hz[robot];
  const air = Math.log2(1 + link("sinr"));
  const backhaul = cellsAt(frame)[cell].backhaul;
  const airtime = field.airtime ? link("airtime") : 1;
  const kept = link("rate_bps_hz") / airtime / air;
  const share = backhaul ? percent((kept * air) / backhaul) : "none";
  return [
    ["Cell", `${run.cell[cell]}, subchannel ${link("subchannel")}`],
    ["Power", `${inMw(link("power_w"))} (${inDbm(link("power_w"))})`],
    ...channel(link),
    ["Signal", inDbm(link("power_w") * link("path_gain") * link("fading"))],
    ...reception(frame, robot, link),
    ["Rate on the air", `${air.toFixed(2)} bit/s/Hz`],
    [
      "Backhaul share",
      `${share} of ${backhaul.toFixed(1)} bit/s/Hz, which passes ${percent(kept)} of that rate`,
    ],
    ...(airtime < 1 ? [["Lost to a handover", `${percent(1 - airtime)} of the slot`]] : []),
    ["Rate", `${link("rate_bps_hz").toFixed(2)} bit/s/Hz; it needs ${need}`],
    throughput(link),
  ];
}

function explainUplink(frame, robot, link) {
  const ring = link("subchannel");
  const needed_w = run.limits.level_w[ring] / link("path_gain") / link("fading");
  return [
    ["Ring", `${ring + 1} of ${rings}, heard at ${inDbm(run.limits.level_w[ring])}`],
    [
      "Robots in it",
      `${at("ring_robots", frame, ring)}; it carries the packets of ${run.limits.capacity_robots}`,
    ],
    ...channel(link),
    ["Power needed", `${inMw(needed_w)}; its limit is ${inMw(run.limits.max_power_w)}`],
    ...(link("sinr") > 0 ? reception(frame, robot, link) : []),
    ["Packets waiting", `${link("queue_packets")}`],
    throughput(link),
  ];
}

function explainShared(frame, robot, link) {
  const cell = link("cell");
  const inMbps = (bps) => `${(bps / 1e6).toFixed(2)} Mbit/s`;
  const traffic = ["Uplink", "Downlink"].map((name, way) => {
    const of = (field) => vector(field, 2, frame, robot)[way];
    const delay = `delay ${(1000 * of("delay_s")).toFixed(1)} ms`;
    const parts = [inMbps(of("goodput_bps")), delay, `${percent(of("loss"))} lost`];
    return [name, parts.filter(measured).join(", ") || "not measured"];
  });
  const deadline_s = run.limits.deadline_s[robot];
  traffic.push(["Deadline", deadline_s ? `${1000 * deadline_s} ms` : "none"]);
  if (cell < 0) return traffic;
  const away = field.airtime ? 1 - link("airtime") : 0;
  const level = link("rssi_dbm");
  return [
    ["Cell", `${run.cell[cell]}, channel ${link("subchannel")}`],
    ["Its air in use", percent(at("cell_load", frame, cell))],
    ["Its level", level === -Infinity ? "not heard" : `${level.toFixed(1)} dBm`],
    ["Power", `${inMw(link("power_w"))}`],
    ...channel(link).slice(0, -1), // there is no fading
    ["Interference", inDbm(link("interference_w"))],
    ["Uplink SINR", link("sinr") === 0 && !link("rate_bps_hz") ? "no signal" : inDb(link("sinr"))],
    ["Uplink physical rate", inMbps(link("rate_bps_hz") * run.limits.bandwidth_hz[cell])],
    ...(away > 1e-6 ? [["Scanning or roaming", `${percent(away)} of the slot`]] : []),
    ...(link("queue_packets") >= 0 ? [["Packets waiting", `${link("queue_packets")}`]] : []),
    ...traffic,
  ];
}

const explainLink = shared ? explainShared : rings ? explainUplink : explainDownlink;

function explain(frame, robot) {
  const link = (name) => at(name, frame, robot);
  const [here, cause] = [present(frame, robot), run.causes[link("cause")]];
  const state = !here ? "is absent" : cause ? "is below its QoS" : "meets its QoS";
  byId("verdict").textContent = `At ${clockAt(frame)}, ${run.robot[robot]} ${state}.`;
  byId("cause").replaceChildren();
  if (cause) {
    byId("cause").append("The largest cause: ");
    const name = element("span", cause.name, byId("cause"));
    name.className = "cause";
    name.style.setProperty("--colour", cause.colour);
    byId("cause").append(`. ${cause.meaning}`);
  }
  if (run.stride > 1 && link("slots_below_qos")) {
    const slots = `${link("slots_below_qos")} of the ${at("slots", frame)} slots`;
    byId("cause").append(` It is below QoS in ${slots} that this one stands for.`);
  }
  byId("explanation").replaceChildren();
  for (const [name, value] of here ? explainLink(frame, robot, link) : []) {
    if (!measured(value)) continue;
    const row = byId("explanation").insertRow();
    element("th", name, row);
    element("td", value, row);
  }
}
