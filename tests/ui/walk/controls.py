"""Choosing among the controls that a page has, and using one as its kind is used."""

import json
import re
from collections import Counter

from playwright.sync_api import Error

from tests.ui.walk import files

FIELDS = "menu", "range", "text", "numeric", "lines", "checkbox"
_HEAVY = re.compile(r'"(demo.*|google|tsne|softmax|10000)"')
_LISTS = ["2, 3", "1 2", "0.01, 0.05", "true, false", "2,", "2, 2"]
_REACH_MS = 20_000


def family(key):
    """A key without the id of the run, file or question that it is about."""
    key = re.sub(r"^download\..*?(-[a-z]+\.\w+|\.\w+)$", r"download.*\1", key)
    return re.sub(r"\.(r[0-9a-f]{8}|\d{5,})$", ".*", key)


class Hand:
    def __init__(self, chance):
        self.chance, self.used, self.met = chance, Counter(), set()

    def pick(self, controls):
        """Little used ones are favoured, and a table's many rows count as one."""
        names = [_name(control) for control in controls]
        self.met.update(names)
        alike = Counter(names)
        weights = [_appeal(x, self.used[x]) / alike[x] for x in names]
        return self.chance.choices(controls, weights)[0]

    def use(self, window, control, say, clicks=1):
        """Returns what a field was set to, in a list. News may have taken the control away."""
        page, key, kind = window.page, control["key"], control["kind"]
        found = page.evaluate_handle("control => walk.find(control)", control).as_element()
        if found is None:
            return say(f"misses {key}")
        try:
            if kind in FIELDS:
                window.typed.add(key)
                value = [self._set(found, control, say)]
            else:
                value = self._press(page, found, control, say, clicks)
        except Error:
            if page.evaluate("([x, node]) => walk.find(x) == node", [control, found]):
                raise
            return say(f"misses {key}")
        self.used[_name(control)] += 1
        return value

    def _set(self, field, control, say):
        chance, key, kind = self.chance, control["key"], control["kind"]
        if kind == "checkbox":
            say(f"ticks {key}")
            wanted = not field.is_checked()
            field.click(timeout=_REACH_MS)
            return wanted
        if kind == "menu":
            options = field.evaluate("menu => [...menu.options].map((option) => option.value)")
            [value] = chance.choices(options, [0.15 if _HEAVY.match(x) else 1 for x in options])
            say(f"chooses {value} in {key}")
            field.select_option(value, force=True, timeout=_REACH_MS)
            return json.loads(value)
        if kind == "range":
            stops = json.loads(field.get_attribute("data-stops"))
            place = int(len(stops) * chance.random() ** 2)  # Low values are the cheap ones.
            say(f"slides {key} to {stops[place][0]}")
            field.fill(str(place), force=True)
            return stops[place][0]
        text = self._text(key, kind)
        say(f"types {text[:60]!r} in {key}")
        field.fill(text[:-3], force=True)
        field.owner_frame().page.keyboard.type(text[-3:])
        return text

    def _text(self, key, kind):
        chance, is_odd = self.chance, self.chance.random() < 0.3
        if kind == "numeric":
            return chance.choice(files.ODD_NUMBERS if is_odd else files.NUMBERS)
        text = chance.choice(files.ODD_TEXTS if is_odd else files.WORDS)
        if key.startswith("drafts.") and text.strip():  # Namesakes would make a question unclear.
            return f"{text}  {chance.randrange(10**6)}"
        if is_odd:
            return text
        if key.endswith("encoding"):
            return chance.choice(["", "utf-8", "gb18030", "utf-16"])
        if key.startswith("values."):
            return chance.choice(_LISTS)
        lines = files.ANALOGIES.splitlines()[1:]
        return "\n".join(chance.sample(lines, chance.randint(1, 12))) if kind == "lines" else text

    def _press(self, page, element, control, say, clicks):
        chance, key, kind = self.chance, control["key"], control["kind"]
        if kind == "file":
            good = files.GOOD_FILES.get(key.split(".")[1])
            name, content = chance.choice(
                good if good and chance.random() < 0.6 else files.BAD_FILES
            )
            say(f"gives {name} to {key}")
            element.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
        elif kind == "plot":
            element.scroll_into_view_if_needed(timeout=_REACH_MS)
            box = element.bounding_box() or dict.fromkeys(("x", "y", "width", "height"), 0)
            first, *others = [
                (
                    box["x"] + box["width"] * chance.uniform(0.15, 0.85),
                    box["y"] + box["height"] * chance.uniform(0.15, 0.8),
                )
                for _ in range(chance.choice([1, 4]))
            ]
            say(f"{'drags on' if others else 'taps'} {key}")
            page.mouse.move(*first)
            page.mouse.down()
            for corner in others:
                page.mouse.move(*corner, steps=2)
            page.mouse.up()
            page.wait_for_timeout(400)  # Bokeh waits for a second tap, and reports on its own.
        else:
            say(f"{'double-' * (clicks > 1)}clicks {key} {control['value'] or ''}")
            element.click(click_count=clicks, timeout=_REACH_MS)


def _name(control):
    is_place = control["key"] in ("tab", "view", "stride")
    return family(control["key"]) + (f"={control['value']}" if is_place else "")


def _appeal(name, uses):
    if name.startswith(("tab=", "view=")):
        return 0.3 / (1 + uses) ** 0.5
    if name.startswith(
        ("agree", "Train", "Fine-tune", "Start sweep", "rename", "Delete", "runs.r")
    ):
        return 3 / (1 + uses) ** 0.5  # What is stored is checked only after these.
    return (0.3 if name.startswith(("changes.", "local.")) else 1) / (1 + uses) ** 2
