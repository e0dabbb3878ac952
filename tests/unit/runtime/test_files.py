import os

import pytest

from inkhorn import ModelError
from inkhorn.runtime.interface import FileSpec
from inkhorn.runtime.native.folders import LocalFolder
from inkhorn.runtime.tokenizers import open_tokenizer


async def test_an_exports_huge_tokenizer_is_refused_unread(tmp_path):
    (tmp_path / "tokenizer.json").touch()
    os.truncate(tmp_path / "tokenizer.json", 10**8)  # sparse, so it takes no room
    files = await LocalFolder(tmp_path).fetch([FileSpec("tokenizer.json")], None)
    with pytest.raises(ModelError, match="100 MB, and Inkhorn reads at most 64 MB"):
        await open_tokenizer("json", {"tokenizer": files["tokenizer.json"]}, {})
