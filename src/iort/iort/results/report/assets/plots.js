// What all plots share: their look, their size, and what a click on one means.
const FONT = { family: "system-ui, sans-serif", size: 11 };
const CLICK_PX = 5; // a press that moves farther is a drag, which zooms

// Plotly reads its labels as a kind of HTML.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const widthOf = (id) => byId(id).parentElement.clientWidth;
const groundOf = (id) => getComputedStyle(byId(id).closest("section")).backgroundColor;

const ruler = document.createElement("canvas").getContext("2d");
function textWidth(text, size_px = FONT.size) {
  ruler.font = `${size_px}px ${FONT.family}`;
  return ruler.measureText(text).width;
}

// Leaves out the middle, since names mostly differ at their ends.
function shortened(text, room_px) {
  let [short, half] = [text, Math.floor((text.length * room_px) / textWidth(text) / 2)];
  for (; half > 0 && textWidth(short) > room_px; half--) {
    short = `${text.slice(0, half)}…${text.slice(-half)}`;
  }
  return short;
}

const axis = (text, more) => ({
  title: { text, font: { size: 12 }, standoff: 4 },
  gridcolor: "#2b3440",
  zeroline: false,
  ...more,
});

function plot(id, traces, layout) {
  const look = {
    width: widthOf(id),
    paper_bgcolor: groundOf(id), // opaque, so that a saved picture has it too
    plot_bgcolor: groundOf(id),
    font: { ...FONT, color: palette.quiet_text },
    showlegend: false,
    hovermode: "closest",
  };
  const config = { displayModeBar: false, doubleClick: false, showTips: false };
  return Plotly.react(id, traces, { ...look, ...layout }, config);
}

function savePicture(id) {
  const filename = `${run.name}-${id}`.replace(/[^\w-]+/g, "_");
  return Plotly.downloadImage(id, { format: "png", filename, scale: 2 });
}

// Plotly's own click is lost if the plot is redrawn while the button is down, as it is during play.
// `choose` takes the press, and returns what to change in the view. A double click takes back what
// its first half chose, and zooms out.
function onClick(id, choose, zoomOut) {
  let before = {};
  function onPress(press) {
    const chosen = press.detail > 1 ? null : choose(press);
    if (chosen) before = {};
    function onRelease({ clientX, clientY }) {
      if (Math.hypot(clientX - press.clientX, clientY - press.clientY) > CLICK_PX) return;
      if (chosen) before = Object.fromEntries(Object.keys(chosen).map((key) => [key, view[key]]));
      else zoomOut();
      // The explanation above may change its height, and a second click must meet the same place.
      const { top } = byId(id).getBoundingClientRect();
      show(chosen ?? before);
      scrollBy(0, byId(id).getBoundingClientRect().top - top);
    }
    addEventListener("mouseup", onRelease, { once: true, capture: true });
  }
  byId(id).addEventListener("mousedown", (press) => press.button || onPress(press), true);
  // Plotly would take a swipe for a zoom, and the page would not scroll. A tap is still a click.
  const options = { capture: true, passive: true };
  byId(id).addEventListener("touchstart", (touch) => touch.stopPropagation(), options);
}
