// Runs in each page before its own scripts, and tells the walk what the page shows.
{
  let root = null, clicks = []

  function surfaceIn(parent) {
    for (const node of parent.querySelectorAll("*")) {
      const found = node.matches("[data-answered]") ? node : node.shadowRoot && surfaceIn(node.shadowRoot)
      if (found) return found
    }
  }
  const all = (selector) => [...root.querySelectorAll(selector)]
  const isField = (node) => node.matches("input:not([type=file]), select, textarea")
  const usable = () => all("[data-key], [data-local], a[href^='?']")
    .filter((node) => !node.disabled && node.checkVisibility())
  const keyOf = ({dataset}) => dataset.key ?? (dataset.local ? `local.${dataset.local}` : "link")

  function kindOf(node) {
    if (node.dataset.plot) return "plot"
    if (node.matches("input")) return node.inputMode || node.type
    return {SELECT: "menu", TEXTAREA: "lines", A: "link"}[node.nodeName] ?? "button"
  }

  function described(node) {
    const options = node.options ? [...node.options].map((option) => option.value) : []
    const value = isField(node) ? null : node.dataset.value ?? null
    return {key: keyOf(node), kind: kindOf(node), value, options, last: Number(node.max || 0)}
  }

  function shownIn(field) {
    if (field.type == "checkbox") return field.checked
    if (field.type == "range") return JSON.parse(field.dataset.stops)[field.value][0]
    return field.options ? JSON.parse(field.value || "null") : field.value
  }

  function screen() {
    const fields = all("[data-key]").filter(isField)
    const byKey = (read) => Object.fromEntries(fields.map((x) => [x.dataset.key, read(x)]))
    return {
      fields: byKey(shownIn),
      labels: byKey((field) => field.selectedOptions?.[0]?.text ?? field.ariaValueText),
      size: root.querySelector("aside").textContent.match(/([\d,]+) words/)?.[1],
      question: root.querySelector(".question p")?.textContent,
      visitor: root.querySelector(".visitor")?.textContent,
    }
  }

  addEventListener("click", (event) => {
    const button = event.composedPath().find((node) => node.matches?.("button[data-key]"))
    if (button) clicks.push({key: button.dataset.key, count: event.detail, ...screen()})
  }, true)

  window.walk = {
    find: ({key, value}) => usable().find((node) =>
      keyOf(node) == key && (value == null || node.dataset.value == value)),
    clicked: () => clicks.map((click) => click.key),
    forgetClicks: () => { clicks = [] },
    leaveField: () => root.getRootNode().activeElement?.blur(),

    // Once the server has answered, and has finished too or had `workMs` for that. Or else null.
    async look([workMs, patienceMs]) {
      const began = performance.now()
      for (;; await new Promise((resolve) => setTimeout(resolve, 20))) {
        const now = performance.now()
        if (now - began > patienceMs) return null
        root ??= surfaceIn(document)
        if (root?.dataset.answered != "true") continue
        if (root.querySelector("[data-receiving]")) continue  // An upload is between two parts.
        if (root.ariaBusy == "false" || now - began > workMs) break
      }
      const entries = navigation.entries(), here = navigation.currentEntry.index
      return JSON.stringify({
        ...screen(), url: location.href, busy: root.ariaBusy == "true", clicks,
        controls: usable().map(described), playing: all("[data-tick]").length > 0,
        errors: all(".notice.error").map((node) => node.textContent),
        failure: root.textContent.match(/That failed \(.{0,300}/)?.[0],
        back: entries[here - 1]?.url, forward: entries[here + 1]?.url,
      }, (_, value) => value ?? null)
    },
  }
}
