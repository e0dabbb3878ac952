"""The rows, in the table's order. A row is an async generator of figures, and its docstring is its help."""

from bench.rows import costs, floor, memory, quality, shortcuts, soak, speed, visits

_SPEED = [speed.sentence, speed.text, speed.typing, speed.summary, speed.marian, speed.decode, speed.prefill]
_GROUPS = {
    "speed": [*_SPEED, speed.stock_int8, speed.ctranslate2, visits.revisit, visits.download],
    "references": [speed.one_thread, speed.wllama, speed.same_files, floor.floor],
    "costs": [
        shortcuts.shortcuts,
        costs.strategies,
        costs.grammar,
        costs.scaling,
        costs.subtitles,
        costs.history,
        costs.classes,
    ],
    # These time nothing, so the machine may be busy.
    "untimed": [
        memory.memory,
        memory.chat_memory,
        memory.long_file,
        memory.flat,
        quality.kl,
        quality.bleu,
        quality.beams,
        soak.soak,
    ],
}


def _name(row):
    return row.__name__.replace("_", "-")


ROWS = {_name(row): row for rows in _GROUPS.values() for row in rows}
GROUPS = {group: list(map(_name, rows)) for group, rows in _GROUPS.items()} | {"all": list(ROWS)}
