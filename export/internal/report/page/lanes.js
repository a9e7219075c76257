// The graph's views, and what pointer and keyboard do to them.
{
  const MARGIN = 16, MOST_SCALE = 4, LEAST_OPENING_SCALE = 0.55, STEP = 1.25, DRAG = 4, LEAST_HEIGHT = 460;
  const views = JSON.parse(byId("views-data").textContent), canvas = byId("lanes"), panel = byId("details");
  /** @type {Camera} */
  const camera = { x: 0, y: 0, scale: 1 };
  /** @type {Picture | undefined} */
  let picture;
  let view, chosen = -1, pointedAt = -1;
  const current = () => (pointedAt < 0 ? chosen : pointedAt);

  const repaint = keepPainted(canvas, (pen) => {
    byId("zoom").value = `${Number((100 * camera.scale).toPrecision(3))}%`;
    if (!picture) return;
    new Painter(pen, picture, camera).paint(current());
    canvas.dataset.shows = view.name;
  });

  /** @type {(text: string) => void} */
  const hint = (text) => panel.replaceChildren(element("p", text, { className: "hint" }));

  async function describe() {
    const id = current(), shown = view;
    repaint();
    if (id < 0) return hint("Point at a node, or click it, for its details and partners.");
    const lines = await (shown.lines ??= unpack(shown.details));
    if (id === current() && shown === view) panel.replaceChildren(...detailsOf(picture, lines, id, go));
  }

  /** @type {(x: number, y: number) => void} */
  function centre(x, y) {
    camera.x = x - canvas.clientWidth / 2 / camera.scale;
    camera.y = y - canvas.clientHeight / 2 / camera.scale;
    repaint();
  }

  /** Chooses a node, and brings it to the middle if asked to or if it is out of sight. @type {(id: number, always?: boolean) => void} */
  function choose(id, always = false) {
    [chosen, pointedAt] = [id, -1];
    if (id >= 0) {
      const x = picture.x[id] + picture.w[id] / 2, y = picture.y[id] + picture.nodeHeight / 2;
      const [across, down] = [(x - camera.x) * camera.scale, (y - camera.y) * camera.scale];
      if (always || across < 0 || across > canvas.clientWidth || down < 2 * MARGIN || down > canvas.clientHeight - MARGIN) centre(x, y);
    }
    describe();
  }

  /** @type {(id: number) => void} */
  function go(id) {
    camera.scale = Math.max(camera.scale, LEAST_OPENING_SCALE);
    choose(id, true);
    canvas.focus({ preventScroll: true });
  }

  const scaleToFit = (room, size) => Math.min(1, (room - 2 * MARGIN) / size);
  const wholeScale = () => Math.min(scaleToFit(canvas.clientWidth, picture.width), scaleToFit(canvas.clientHeight, picture.height));

  /** Shows the top of the picture. @type {(scale: number) => void} */
  function frame(scale) {
    Object.assign(camera, { scale, x: Math.min(-MARGIN / scale, (picture.width - canvas.clientWidth / scale) / 2), y: -MARGIN / scale });
    repaint();
  }

  /** Zooms about a point of the canvas. @type {(factor: number, x?: number, y?: number) => void} */
  function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const scale = Math.min(MOST_SCALE, Math.max(wholeScale() / 2, camera.scale * factor));
    Object.assign(camera, { scale, x: camera.x + x / camera.scale - x / scale, y: camera.y + y / camera.scale - y / scale });
    repaint();
  }

  /** @type {(dx: number, dy: number) => void} */
  function pan(dx, dy) {
    camera.x += dx / camera.scale;
    camera.y += dy / camera.scale;
    repaint();
  }

  /** @type {(next: any) => Promise<void>} */
  async function open(next) {
    const unpacked = await (next.unpacked ??= unpack(next.picture).then((columns) => new Picture(columns)));
    [view, picture] = [next, unpacked];
    press(byId("views"), views.indexOf(view));
    frame(Math.max(LEAST_OPENING_SCALE, scaleToFit(canvas.clientWidth, picture.width)));
    canvas.parentElement.style.maxHeight = `${Math.max(LEAST_HEIGHT, picture.height * camera.scale + 2 * MARGIN)}px`;
    choose(view.places.origin?.[0] ?? -1);
  }

  /** @type {(dx: number, dy: number) => void} */
  function moveChoice(dx, dy) {
    if (chosen < 0) return choose(picture.nearest(picture.laneAt(camera.x), camera.y));
    if (dx !== 0) return choose(picture.nearest(picture.lane[chosen] + dx, picture.y[chosen]));
    if (picture.lane[chosen + dy] === picture.lane[chosen]) choose(chosen + dy);
  }

  function listen() {
    const nodeUnder = (event) => picture.nodeAt(camera.x + event.offsetX / camera.scale, camera.y + event.offsetY / camera.scale);
    let drag;
    canvas.onpointerdown = (event) => {
      drag = { x: event.clientX, y: event.clientY, length: 0 };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (drag) {
        pan(drag.x - event.clientX, drag.y - event.clientY);
        drag = { x: event.clientX, y: event.clientY, length: drag.length + Math.hypot(drag.x - event.clientX, drag.y - event.clientY) };
      } else if (nodeUnder(event) !== pointedAt) {
        pointedAt = nodeUnder(event);
        describe();
      }
    };
    canvas.onpointerup = (event) => {
      if (drag?.length < DRAG) choose(nodeUnder(event));
      drag = undefined;
    };
    canvas.onpointercancel = () => (drag = undefined);
    canvas.onpointerleave = () => pointedAt >= 0 && ((pointedAt = -1), describe());
    canvas.onwheel = (event) => {
      event.preventDefault();
      zoom(STEP ** (-event.deltaY / (event.deltaMode === 0 ? 100 : 3)), event.offsetX, event.offsetY);
    };
    const keys = {
      "+": (byId("zoom-in").onclick = () => zoom(STEP)), "=": () => zoom(STEP), "-": (byId("zoom-out").onclick = () => zoom(1 / STEP)),
      0: (byId("fit").onclick = () => frame(wholeScale())), Escape: () => choose(-1),
      PageDown: () => pan(0, 0.9 * canvas.clientHeight), PageUp: () => pan(0, -0.9 * canvas.clientHeight),
    };
    canvas.onkeydown = (event) => {
      const arrow = arrows[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || (!arrow && !keys[event.key])) return;
      event.preventDefault();
      if (!arrow) keys[event.key]();
      else if (event.shiftKey) pan(80 * arrow[0], 80 * arrow[1]);
      else moveChoice(...arrow);
    };
  }

  /** Leads a link to its node in the most detailed view. @type {(link: HTMLAnchorElement, detailed: any) => void} */
  function connect(link, detailed) {
    const node = detailed?.places[link.dataset.list][link.dataset.index] ?? -1;
    if (node < 0) return link.removeAttribute("href");
    link.onclick = async (event) => {
      event.preventDefault();
      if (view !== detailed) await open(detailed);
      byId("graph").scrollIntoView();
      go(node);
    };
  }

  const drawn = views.filter((v) => v.picture && v.nodes > 0);
  for (const v of views) {
    const text = `${v.name[0].toUpperCase()}${v.name.slice(1)}: ${countOf(v.nodes, "node")}${v.picture ? "" : ", too large to draw"}`;
    byId("views").append(element("button", text, { type: "button", disabled: !drawn.includes(v), onclick: () => open(v) }));
  }
  for (const link of document.querySelectorAll("a[data-list]")) connect(link, drawn[0]);
  if (drawn.length === 0) hint("There is no graph to draw here. If it is too large, select a part with --ranks, --time or --between.");
  else open(drawn.find((v) => v.opens) ?? drawn.at(-1)).then(listen);
}
