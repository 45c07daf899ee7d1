// Name as many points as fit without overlap. This runs in the browser, so zooming asks no server.
// Arguments: plot, points (with x, y, word and size), labels (the source to fill) and glyph.
const FONT_SIZE = 13, CELL = 5, MOST = 250

function place() {
  labels.pending = false
  const view = cb_context.index.find_one(plot)
  if (view == null) return
  const {x_scale, y_scale, bbox} = view.frame
  const {x, y, word, size} = points.data
  const pen = new OffscreenCanvas(1, 1).getContext("2d")
  pen.font = `${FONT_SIZE}px helvetica`
  const across = Math.ceil(bbox.width / CELL) + 1
  const taken = new Uint8Array(across * (Math.ceil(bbox.height / CELL) + 1))

  function claim(left, top, width) {
    if (left < 0 || top < 0 || left + width > bbox.width || top + FONT_SIZE > bbox.height) return false
    const cells = []
    for (let row = Math.floor(top / CELL); row <= (top + FONT_SIZE) / CELL; row++)
      for (let column = Math.floor(left / CELL); column <= (left + width) / CELL; column++) {
        if (taken[row * across + column]) return false
        cells.push(row * across + column)
      }
    for (const cell of cells) taken[cell] = 1
    return true
  }

  const shown = {x: [], y: [], text: [], right: [], up: [], style: []}
  // Larger points first, and among equals the earlier rows, which are the more frequent words.
  const order = Array.from(x, (_, row) => row).sort((a, b) => size[b] - size[a])
  const plain = size[order.at(-1)]
  for (const row of order) {
    const left = x_scale.compute(x[row]) - bbox.left, top = y_scale.compute(y[row]) - bbox.top
    if (!(left >= 0 && left <= bbox.width && top >= 0 && top <= bbox.height)) continue
    const marked = size[row] > plain || order.length <= 50
    if (!marked && taken[Math.floor(top / CELL) * across + Math.floor((left + 8) / CELL)]) continue
    const text = word[row].length > 30 ? word[row].slice(0, 29) + "…" : word[row]
    const width = pen.measureText(text).width * (size[row] > plain ? 1.1 : 1), gap = size[row] / 2 + 2
    const spots = [[gap, 0], [-gap - width, 0], [-width / 2, gap + 8], [-width / 2, -gap - 8]]
    const spot = spots.slice(0, marked ? 4 : 1)
      .find(([right, up]) => claim(left + right, top - up - FONT_SIZE / 2, width + (marked ? 0 : 12)))
    if (!spot) continue
    const entry = {
      x: x[row], y: y[row], text, right: spot[0], up: -spot[1],
      style: size[row] > plain ? "bold" : "normal",
    }
    for (const name in entry) shown[name].push(entry[name])
    if (shown.x.length == MOST) break
  }
  labels.data = shown
  // The page's own ink, whichever theme it has.
  glyph.setv({text_color: {value: getComputedStyle(view.el).color}}, {sync: false})
}

if (!labels.pending) {
  labels.pending = true
  setTimeout(place, 40)
}
