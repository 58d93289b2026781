// The map's names, zoom and hover. This follows documents.js in the same script.
const plane = one("#plane"), tip = one("#tip"), names = all("#plane button");
const SHIFTS = [[0, -1], [0, 1], [0, 0], [1, 0], [-1, 0], [1, -1], [-1, 1], [1, 1], [-1, -1], [0, -2], [0, 2], [0, -3], [0, 3]];

// Give each cluster its number, then its name, wherever that covers no other. Large ones go first.
function placeNames() {
  const side = plane.clientWidth, boxes = names.map(() => null);
  const apart = (a, b) => !b || a.x > b.x + b.w || b.x > a.x + a.w || a.y > b.y + b.h || b.y > a.y + a.h;
  const inside = (start, length) => Math.max(0, Math.min(start, side - length));
  for (const short of [true, false]) {
    for (const name of names) Object.assign(name, { hidden: false }).classList.toggle("short", short);
    names.forEach((name, n) => {
      const w = name.offsetWidth + 2, h = name.offsetHeight + 2;
      const options = SHIFTS.map(([across, down]) => ({
        x: inside(name.dataset.x * side + (across - 1) * w / 2, w),
        y: inside(name.dataset.y * side - h / 2 + down * (h / 2 + 4), h),
        w, h, short,
      }));
      boxes[n] = options.find((box) => boxes.every((other, m) => m === n || apart(box, other))) ?? boxes[n];
    });
  }
  names.forEach((name, n) => {
    name.hidden = !boxes[n];
    name.classList.toggle("short", boxes[n]?.short);
    Object.assign(name.style, { left: `${boxes[n]?.x}px`, top: `${boxes[n]?.y}px` });
  });
}

function dotUnder({ clientX, clientY }) {
  const { left, top, width } = plane.getBoundingClientRect();
  const scale = width / plane.firstElementChild.viewBox.baseVal.width;
  let nearest, least = 14;
  for (const [i, x, y] of data.dots) {
    const distance = Math.hypot(left + x * scale - clientX, top + y * scale - clientY);
    if (distance < least) [nearest, least] = [i, distance];
  }
  return nearest;
}

function light(cluster) {
  for (const dots of all("[id^=dots-]")) dots.classList.toggle("lit", dots.id === `dots-${cluster}`);
  tip.hidden = cluster === undefined;
}

function point(event) {
  const name = event.target.closest("button"), i = name ? undefined : dotUnder(event);
  const cluster = name ? +name.dataset.cluster : data.labels[i];
  light(cluster);
  if (tip.hidden) return;
  const text = data.texts?.[i] ?? "", opening = text.length > 240 ? `${text.slice(0, 240)}…` : text;
  tip.replaceChildren(tagOf(cluster), make("p", [opening], { dir: "auto" }));
  const below = event.clientY + 16, fits = below + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 16))}px`;
  tip.style.top = `${fits ? below : below - tip.offsetHeight - 32}px`;
  if (event.type === "click" && i !== undefined && wide.matches) {
    choose("", { name: "chosen on the map", holds: (j) => j === i });
  }
}

if (plane) {
  const frame = one("#window");
  new ResizeObserver(() => plane.clientWidth && placeNames()).observe(plane);
  plane.onmousemove = plane.onclick = point;
  plane.onmouseleave = frame.onscroll = window.onscroll = () => light();
  one("#zoom").oninput = ({ target }) => {
    const before = plane.clientWidth, half = frame.clientWidth / 2;
    const x = frame.scrollLeft + half, y = frame.scrollTop + half;
    plane.style.cssText = `--zoom: ${target.value}; --dot: ${target.value ** -0.6}`;
    frame.scrollTo(x * plane.clientWidth / before - half, y * plane.clientWidth / before - half);
  };
}
