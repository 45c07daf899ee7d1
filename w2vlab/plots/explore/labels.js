// Name as many points as fit without overlap. This runs in the browser, so zooming asks no server.
// Arguments: plot, points (with x, y, word, size and color), the sources to fill (labels, and
// marks to draw the larger points again on top), and the labels' glyph.
const FONT_SIZE = 13, CELL = 4, MOST = 250

function bringIntoSight(range, value) {
  const half = (range.end - range.start) / 2
  if (value < range.start || value > range.end) range.setv({start: value - half, end: value + half})
}

function place() {
  labels.pending = false
  const view = cb_context.index.find_one(plot)
  if (!view?.el.isConnected) return
  const {x_scale, y_scale, bbox} = view.frame
  const {x, y, word, size, color} = points.data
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
  const larger = order.filter(row => size[row] > plain).reverse()
  const pick = column => larger.map(row => column[row])
  marks.data = {x: pick(x), y: pick(y), size: pick(size), color: pick(color)}
  if (size[order[0]] > size[order[1]] && labels.found != word[order[0]]) {
    labels.found = word[order[0]]
    bringIntoSight(plot.x_range, x[order[0]])
    bringIntoSight(plot.y_range, y[order[0]])
  }
  for (const row of order) {
    const left = x_scale.compute(x[row]) - bbox.left, top = y_scale.compute(y[row]) - bbox.top
    if (!(left >= 0 && left <= bbox.width && top >= 0 && top <= bbox.height)) continue
    const marked = size[row] > plain || order.length <= 50
    if (!marked && taken[Math.floor(top / CELL) * across + Math.floor((left + 8) / CELL)]) continue
    const text = word[row].length > 30 ? word[row].slice(0, 29) + "…" : word[row]
    const width = pen.measureText(text).width * (size[row] > plain ? 1.1 : 1), gap = size[row] / 2 + 2
    const spots = [[gap, 0], [-gap - width, 0], [-width / 2, gap + 8], [-width / 2, -gap - 8],
      [gap, 12], [gap, -12], [-gap - width, 12], [-gap - width, -12]]
    const spot = spots.slice(0, marked ? spots.length : 1)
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
  const style = getComputedStyle(view.el)
  const [ink, paper] = [["--ink", "#444444"], ["--paper", "#ffffff"]].map(
    ([name, plain]) => style.getPropertyValue(name) || plain)
  glyph.setv({text_color: {value: ink}, background_fill_color: {value: paper}}, {sync: false})
}

if (!labels.pending) {
  labels.pending = true
  setTimeout(place, 40)
}
