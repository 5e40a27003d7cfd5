"""The examples in voxlib's docstrings.

Each docstring runs in a new working folder, in which `demo/` holds the files that `voxlib demo` starts
from. The name `voxlib` is imported already, and `...` in the expected output stands for any text.
`fetch_model` gets a stand-in for the hub.
"""

import doctest
import inspect
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import voxlib
from tests.annotation.test_transcribe import whisper  # noqa: F401
from tests.systems.test_neural import hub  # noqa: F401
from voxlib.commands.demonstration import _patterns

PACKAGE = Path(voxlib.__file__).parent


def docstrings_with_examples():
    for path in sorted(PACKAGE.rglob("*.py")):
        if ">>>" in path.read_text(encoding="utf-8"):
            parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
            module = import_module(".".join(parts).removesuffix(".__init__"))
            found = doctest.DocTestFinder().find(module, globs={"voxlib": voxlib})
            yield from (docstring for docstring in found if docstring.examples)


@pytest.mark.parametrize("docstring", list(docstrings_with_examples()), ids=lambda docstring: docstring.name)
def test_the_examples_give_what_they_show(docstring, voices, tmp_path, monkeypatch, request):
    if docstring.name.endswith(".fetch_model"):
        request.getfixturevalue("hub").content = b"network"
    elif docstring.name.endswith(".transcribe"):
        request.getfixturevalue("whisper")
    demo = shutil.copytree(voices.manifest.parent, tmp_path / "demo")
    for path, content in _patterns(demo).items():
        path.write_bytes(content)
    monkeypatch.chdir(tmp_path)
    differences = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(docstring, out=differences.append).failed, "".join(differences)


@pytest.mark.parametrize("name", [name for name in voxlib.__all__ if callable(getattr(voxlib, name))])
def test_each_public_name_documents_its_arguments_and_has_an_example(name):
    public = getattr(voxlib, name)
    text = inspect.getdoc(public)
    assert ">>>" in text
    assert inspect.isclass(public) or "Returns:" in text
    if not name.endswith("Error"):
        arguments = [one for one in inspect.signature(public).parameters if not one.startswith("_")]
        assert [one for one in arguments if f"{one}:" not in text and f"`{one}`" not in text] == []
