"""The file into which each row's figures are merged, with the peer's configurations."""

import json
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from filelock import FileLock

from bench.figures import Figure

FORMAT = 1


@dataclass(frozen=True)
class Row:
    name: str
    conditions: str
    figures: list[Figure]


class Results:
    def __init__(self, path):
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)

    def rows(self, names):
        kept = self._read()["rows"]
        return [
            Row(name, kept[name]["conditions"], [Figure(**figure) for figure in kept[name]["figures"]])
            for name in names
            if name in kept
        ]

    def keep_row(self, name, figures, conditions):
        with self._editing() as data:
            data["rows"][name] = {"conditions": conditions, "figures": list(map(asdict, figures))}

    def choice(self, key):
        return self._read()["choices"].get(key)

    def keep_choice(self, key, trials):
        with self._editing() as data:
            data["choices"][key] = trials
        return trials

    def forget_choices(self):
        with self._editing() as data:
            data["choices"] = {}

    def _read(self):
        data = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        return data if data.get("format") == FORMAT else {"format": FORMAT, "rows": {}, "choices": {}}

    @contextmanager
    def _editing(self):
        with FileLock(self.path.with_suffix(".lock")):
            data = self._read()
            yield data
            partial = self.path.with_suffix(".partial")
            partial.write_text(json.dumps(data, indent=1), encoding="utf-8")
            partial.replace(self.path)
