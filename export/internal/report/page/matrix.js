// The traffic between ranks as a heat map, on a scale that runs from dark to light and is safe for the colour-blind.
{
  const LEFT = 44, TOP = 34, KEY = 86, SCALE = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
  const traffic = JSON.parse(byId("traffic-data").textContent), canvas = byId("matrix");
  const measures = [
    { name: "Bytes", values: traffic.bytes, spell: bytesOf },
    { name: "Messages", values: traffic.messages, spell: (n) => n.toLocaleString("en") },
  ].filter((m) => m.values.some((value) => value > 0));
  let measure = measures[0];
  /** @type {number[] | undefined} the chosen column and row */
  let cell;

  /** @type {(share: number) => string} */
  function heat(share) {
    const at = share * (SCALE.length - 1), i = Math.min(Math.floor(at), SCALE.length - 2);
    return `rgb(${SCALE[i].map((low, channel) => low + (SCALE[i + 1][channel] - low) * (at - i))})`;
  }

  const cellSize = () => (canvas.clientWidth - LEFT - KEY) / traffic.side;

  /** @type {(pen: CanvasRenderingContext2D, size: number) => void} */
  function paintAxes(pen, size) {
    pen.fillStyle = colour("faint");
    for (let i = 0; i < traffic.side; i += 2 ** Math.max(0, Math.ceil(Math.log2(traffic.side / 8)))) {
      pen.textAlign = "center";
      pen.fillText(String(i * traffic.step), LEFT + (i + 0.5) * size, TOP - 8);
      pen.textAlign = "right";
      pen.fillText(String(i * traffic.step), LEFT - 5, TOP + (i + 0.5) * size);
    }
    pen.textAlign = "left";
    pen.fillText("from ↓   to →", 2, 8);
  }

  const repaint = keepPainted(canvas, (pen) => {
    if (!measure) return;
    const size = cellSize(), length = size * traffic.side, most = measure.values.reduce((a, b) => Math.max(a, b));
    const square = (column, row) => [LEFT + column * size, TOP + row * size, size, size];
    pen.fillStyle = colour("lane");
    pen.fillRect(LEFT, TOP, length, length);
    measure.values.forEach((value, i) => {
      pen.fillStyle = heat(value / most);
      if (value > 0) pen.fillRect(...square(i % traffic.side, Math.floor(i / traffic.side)));
    });
    for (let y = 0; y < length; y++) {
      pen.fillStyle = heat(1 - y / length);
      pen.fillRect(LEFT + length + 10, TOP + y, 10, 1.5);
    }
    paintAxes(pen, size);
    pen.fillText(measure.spell(most), LEFT + length + 24, TOP + 6);
    pen.fillText("0", LEFT + length + 24, TOP + length - 6);
    pen.strokeStyle = colour("mark");
    pen.lineWidth = 2;
    if (cell) pen.strokeRect(...square(...cell));
  });

  /** @type {(column: number, row: number) => void} */
  function choose(column, row) {
    cell = [column, row].map((i) => Math.max(0, Math.min(Math.floor(i), traffic.side - 1)));
    const ranks = (i) => (traffic.step === 1 ? `rank ${i}` : `ranks ${i * traffic.step}-${Math.min((i + 1) * traffic.step, traffic.ranks) - 1}`);
    const i = cell[1] * traffic.side + cell[0], size = traffic.bytes[i] ? `, ${bytesOf(traffic.bytes[i])}` : "";
    byId("cell").textContent = `From ${ranks(cell[1])} to ${ranks(cell[0])}: ${countOf(traffic.messages[i], "message")}${size}`;
    repaint();
  }

  canvas.onpointermove = (event) => choose((event.offsetX - LEFT) / cellSize(), (event.offsetY - TOP) / cellSize());
  canvas.onkeydown = (event) => {
    const arrow = arrows[event.key];
    if (!arrow) return;
    event.preventDefault();
    if (cell) choose(cell[0] + arrow[0], cell[1] + arrow[1]);
    else choose(0, 0);
  };
  measures.forEach((m, i) => {
    const onclick = () => ((measure = m), press(byId("measures"), i), repaint());
    byId("measures").append(element("button", m.name, { type: "button", onclick }));
  });
  press(byId("measures"), 0);
  canvas.hidden = !measure;
  byId("cell").textContent = measure ? "Point at a cell, or use the arrow keys." : "The run has no point-to-point messages.";
}
