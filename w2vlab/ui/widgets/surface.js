// Shows the HTML that the server draws, and reports what the visitor does, in order.
//
// Nothing that the server sends is ever sent back, so it cannot pass for a choice. Each drawing
// says which of the visitor's actions it has seen, and leaves alone a field with a later one.

const SILENCE_MS = 3500, GIVE_UP_MS = 20000, CHUNK_BYTES = 1 << 20
const isField = (node) => node.matches("input:not([type=file]), select, textarea")
const identity = (node) => node.dataset.key + (isField(node) ? "" : node.dataset.value ?? "")

function keysIn(node) {
  if (node.nodeType != Node.ELEMENT_NODE) return []
  return node.dataset.key ? [identity(node)] : [...node.querySelectorAll("[data-key]")].map(identity)
}

// Nodes are changed in place, so that focus, an open menu, selected text and scrolling all stay.
function morph(parent, wanted) {
  let next = parent.firstChild
  for (const node of [...wanted.childNodes]) {
    const keys = new Set(keysIn(node))
    const fits = (old) => old.nodeName == node.nodeName && old.dataset?.key == node.dataset?.key
      && old.dataset?.fresh == node.dataset?.fresh  // An animation plays only in a new node.
      && (keys.size ? keysIn(old).some((key) => keys.has(key)) : !keysIn(old).length)
    let old = next
    while (old && keys.size && !fits(old)) old = old.nextSibling
    if (!old || !fits(old)) {
      parent.insertBefore(node, next)
      continue
    }
    while (next != old) next = dropped(next)
    next = old.nextSibling
    if (old.nodeType != Node.ELEMENT_NODE) {
      if (old.data != node.data) old.data = node.data
      continue
    }
    for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name)
    for (const {name, value} of node.attributes)
      if (old.getAttribute(name) != value) old.setAttribute(name, value)
    if (!old.dataset.plot) morph(old, node)
  }
  while (next) next = dropped(next)
}

function dropped(node) {
  const next = node.nextSibling
  node.remove()
  return next
}

function valueOf(field) {
  if (field.type == "checkbox") return field.checked
  if (field.type == "range") return JSON.parse(field.dataset.stops)[field.value][0]
  return field.nodeName == "SELECT" ? JSON.parse(field.value) : field.value
}

function showValue(field) {
  const value = field.nodeName == "SELECT" ? field.dataset.value : JSON.parse(field.dataset.value)
  if (field.type == "checkbox") field.checked = value
  else if (field.value != String(value)) field.value = value
}

function showStop(slider) {
  const label = JSON.parse(slider.dataset.stops)[slider.value][1]
  slider.parentNode.querySelector("output").textContent = slider.ariaValueText = label
}

// A browser may refuse to store anything. Its visitor is then a new one after each reload.
function remembered(name, value, replace = false) {
  try {
    if (replace || !localStorage[name]) localStorage[name] = value
    return localStorage[name]
  } catch {
    return value
  }
}

export function render({model}) {
  const root = document.createElement("div"), plots = model.get_child("plots")
  root.className = `surface ${model.mode}`
  root.innerHTML = "<header></header><aside></aside><main></main><div hidden></div>"
    + '<div class="offline" role="alert" hidden>The connection is lost. Trying again…</div>'
  const [header, side, main, parked, offline] = root.children, regions = {header, side, main}
  const unique = () => crypto.getRandomValues(new Uint32Array(4)).join("-")
  const client = unique(), edited = new Map(), isPage = model.mode == "page", timers = []
  let sent = 0, seen = 0, heard = performance.now(), travelled = 0, address = null, parts = []
  let closed = false, greeted = false, waiting = []
  parked.append(...plots)

  function send(key, value) {
    sent++
    if (!closed) model.send_msg({client, number: sent, key, value})
    edited.set(key, sent)
    root.ariaBusy = "true", root.dataset.answered = false
    return sent
  }

  function draw(drawn) {
    const focused = root.getRootNode().activeElement, wanted = document.createElement("template")
    for (const [name, html] of Object.entries(drawn)) {
      wanted.innerHTML = html
      morph(regions[name], wanted.content)
    }
    for (const place of root.querySelectorAll("[data-plot]"))
      if (place.firstChild != plots[place.dataset.plot]) place.replaceChildren(plots[place.dataset.plot])
    parked.append(...plots.filter((plot) => !root.contains(plot)))
    for (const field of [...root.querySelectorAll("[data-key]")].filter(isField)) {
      if (!(edited.get(field.dataset.key) > seen || field.unsent)) showValue(field)
      if (field.type == "range") showStop(field)
      if (focused && !focused.isConnected && field.dataset.key == focused.dataset.key) field.focus()
    }
  }

  model.on("msg:custom", (news) => {
    heard = performance.now()
    offline.hidden = true
    if (news.file) return news.client == client && receive(news.file)
    if (!news.seen[client]) return
    greeted = true, seen = news.seen[client]
    draw(news.regions)
    if (news.address && seen >= travelled) address = news.address
    keepAddress()
    root.ariaBusy = String(seen < sent || news.busy)
    waiting = waiting.filter(([number, resolve]) => number > seen || void resolve())
  })

  function receive({name, data, last}) {
    parts.push(Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)))
    if (!last) return
    const href = URL.createObjectURL(new Blob(parts.splice(0)))
    Object.assign(document.createElement("a"), {href, download: name}).click()
    setTimeout(() => URL.revokeObjectURL(href), 60000)
  }

  async function upload(key, file) {
    const ask = (part) => new Promise((resolve) => {
      waiting.push([send(key, {name: file.name, size: file.size, ...part}), resolve])
    })
    await ask({})
    const isWanted = () => root.querySelector(`[data-receiving="${key}"]`)
    for (let start = 0; start < file.size && isWanted(); start += CHUNK_BYTES) {
      const reader = new FileReader()
      reader.readAsDataURL(file.slice(start, start + CHUNK_BYTES))
      await new Promise((resolve) => reader.onloadend = resolve)
      await ask({data: reader.error ? "" : reader.result.split("base64,").pop()})
    }
  }

  root.addEventListener("input", ({target}) => {
    if (!target.dataset.key || !isField(target)) return
    if (target.type == "range") showStop(target)
    if ("lazy" in target.dataset) target.unsent = true
    else send(target.dataset.key, valueOf(target))
  })
  function commit({target}) {
    if (target.unsent) send(target.dataset.key, valueOf(target))
    target.unsent = false
  }
  root.addEventListener("focusout", commit)
  root.addEventListener("change", (event) => {
    commit(event)
    if (event.target.type != "file" || !event.target.files.length) return
    upload(event.target.dataset.key, event.target.files[0])
    event.target.value = ""  // So that the same file can be chosen again.
  })
  root.addEventListener("click", ({target, detail}) => {
    if (!greeted) return
    const pressed = target.closest("[data-key], [data-local], .ticks")
    if (!pressed || pressed.matches("input, select, textarea, .ticks, [data-plot]")) return
    const {key, value, local, once} = pressed.dataset
    if (local == "side") root.classList.toggle("flipped")
    else if (local == "theme") showTheme(root.classList.contains("dark") ? "light" : "dark")
    else if (local == "copy") navigator.clipboard?.writeText(pressed.textContent)
    else if (!(once && detail > 1)) send(key, JSON.parse(value ?? "null"))
  })
  root.addEventListener("keydown", (event) => {
    if (event.key == "Enter" && event.target.matches("tr")) event.target.click()
    if (event.target.matches("input, select, textarea")) event.stopPropagation()  // From a notebook.
  })

  function showTheme(theme) {
    const dark = remembered("w2vlab-theme", theme ?? "", theme != null)
    root.classList.toggle("dark", dark ? dark == "dark" : matchMedia("(prefers-color-scheme: dark)").matches)
    for (const view of Bokeh.index.query((view) => view.request_repaint)) view.request_repaint()
  }

  let addressKept = 0
  function keepAddress() {
    root.dataset.answered = greeted && seen == sent && !address
    // Browsers refuse more than about ten changes a second.
    if (!address || performance.now() - addressKept < 120) return
    const isMove = history.state && history.state.place != address.place
    history[isMove ? "pushState" : "replaceState"]({place: address.place}, "", address.url)
    if (isMove) main.scrollTop = 0
    address = null, addressKept = performance.now()
    keepAddress()
  }

  // All choices are in the address, so a new page carries on where this one was cut off.
  let checking = false
  async function checkConnection() {
    const silence = performance.now() - heard
    if (silence < SILENCE_MS || checking || document.hidden) return
    offline.hidden = false, checking = true
    const script = document.querySelector("script[src*=bokeh]")?.src ?? location.href
    const answer = await fetch(script, {method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(3000)}).catch(() => null)
    if (answer?.ok && !offline.hidden && (closed || silence > GIVE_UP_MS)) return location.reload()
    setTimeout(() => checking = false, 1000)
  }
  model.document?.on_event("connection_lost", () => { closed = true, heard = -SILENCE_MS })

  const here = () => location.search.slice(1) + "&" + location.hash.slice(1)
  const hello = {address: here(), browser: remembered("w2vlab-visitor", unique())}
  const greet = () => greeted || send("hello", isPage ? hello : null)
  let ticked = 0
  timers.push(setInterval(greet, 1000), setInterval(() => {
    const ticking = root.querySelector("[data-tick]"), now = performance.now()
    if (ticking && seen == sent && now - ticked > ticking.dataset.tick) {
      ticked = now
      send(ticking.dataset.key, null)
    }
    keepAddress()
    if (isPage && greeted) checkConnection()
  }, 50))
  model.on("remove", () => timers.forEach(clearInterval))
  if (isPage) {
    addEventListener("popstate", () => { address = null, travelled = send("address", here()) })
    addEventListener("pageshow", ({persisted}) => persisted && location.reload())
    document.addEventListener("visibilitychange", () => closed || (heard = performance.now()))
    const viewport = {name: "viewport", content: "width=device-width, initial-scale=1"}
    document.head.append(Object.assign(document.createElement("meta"), viewport))
    showTheme(new URLSearchParams(location.search).get("theme"))
  }
  draw(model.first)
  greet()
  return root
}
