// The level of the best cell over the site, and its dead zones, as they were at the view's moment.
const coverageLevels = unpacked(run.coverage.level_tenth_dbm); // [map, row, column]
const coverageDead = unpacked(run.coverage.dead);

const coverageAt = (frame) =>
  run.coverage.times_s.findLastIndex((time_s) => time_s <= times_s[frame]);

// The ground round the site, as one polygon: the outline, and back along a larger copy of it.
function outsideSite() {
  const inner = [...run.site.outline_m, run.site.outline_m[0]];
  const middle_m = SITE_BOUNDS_M.map(([low, high]) => (low + high) / 2);
  const outer = inner.map((place) => middle_m.map((middle, way) => 3 * place[way] - 2 * middle));
  return [...inner, ...outer.reverse()];
}

function drawCoverage() {
  const { x_m, y_m, range_dbm, dead_share, source } = run.coverage;
  const map = coverageAt(view.frame);
  const since_s = run.coverage.times_s[map];
  const grid = (values, shown) =>
    y_m.map((_, row) => {
      const start = (map * y_m.length + row) * x_m.length;
      return Array.from(values.subarray(start, start + x_m.length), shown);
    });
  const squares = { type: "heatmap", x: x_m, y: y_m };
  const traces = [
    {
      ...squares,
      z: grid(coverageLevels, (tenths) => tenths / 10),
      zmin: range_dbm[0],
      zmax: range_dbm[1],
      zsmooth: "fast",
      colorscale: "Viridis",
      colorbar: { title: { text: "dBm" }, thickness: 10, outlinewidth: 0, xpad: 4 },
      hovertemplate: "%{z:.1f} dBm at (%{x:.0f}, %{y:.0f})<extra></extra>",
    },
    {
      ...squares,
      z: grid(coverageDead, (dead) => dead || null),
      colorscale: [0, 1].map((z) => [z, palette.below_qos]),
      opacity: 0.8,
      showscale: false,
      hoverinfo: "skip",
    },
    areas([outsideSite()], groundOf("coverage")),
    areas(run.site.obstacles_m, palette.obstacle),
    ...cellMarks(cellsAt(frameAt(since_s), since_s), () => true, palette.text, 9),
  ];
  const dead = dead_share[map]
    ? `Dead zones, in red, are ${(100 * dead_share[map]).toPrecision(2)} % of the floor.`
    : "There is no dead zone.";
  byId("coverage-time").textContent = run.coverage.times_s.length > 1 ? `from ${since_s} s` : "";
  byId("coverage-note").textContent = `The best cell's level on the ground, by ${source}. ${dead}`;
  return plot("coverage", traces, siteLayout("coverage", 64));
}
