"""A model with a real tokenizer that writes whatever a function of its prompt says."""

from functools import cache
from types import SimpleNamespace

from inkhorn.api import Model
from inkhorn.model.interface import Traits
from inkhorn.model.manifest import Tasks
from tests.support.table_model import TableModel, scripted
from tests.support.tokenizer_checks import describe, open_from
from tests.support.tokenizer_folders import tokenizer_files

_opened = {}


async def scripted_model(name, answer, *, context=512, chat=False, summarize=None):
    """`answer(prompt's text)` gives the reply. `model.prompts` records the prompts' ids."""
    if name not in _opened:
        files = tokenizer_files(name)
        _opened[name] = await describe(files), await open_from(files)
    description, tokenizer = _opened[name]
    end, size = (2, 49152) if name == "smollm2" else (1, 32128)
    prompts = []

    @cache
    def script(prompt):
        prompts.append(prompt)
        return [*tokenizer.encode_target(answer(tokenizer.decode(prompt))), end]

    traits = Traits(size, None if chat else 0, context - chat, context)
    template = description.chat_template if chat else None
    manifest = SimpleNamespace(
        **vars(traits),
        name=name,
        pad_id=0,
        generation={"eos_token_id": end},
        tasks=Tasks(summarize=summarize, chat_template=template),
    )
    inner = TableModel(scripted(script, size), traits)
    opened = SimpleNamespace(manifest=manifest, precision="fp32", size=0, plan=None, close=inner.free)
    opened.tokenizer, opened.language_model = tokenizer, inner
    model = Model(opened)
    model.prompts = prompts
    return model
